"""From a tool's schema and a call that works, calls that each spoil one argument."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from planted import SECRET

HUGE = 200_000
SECRET_ARGUMENTS = ["community", "password"]
# Each `type` of these tools has a parser of its own for this argument.
READ_BY_TYPE = {"add_polling": "params", "snmpset": "value"}

WRONG_TYPES = {
    "string": [True, [SECRET], {SECRET: SECRET}],
    "integer": [True, SECRET, 1.5, [1], {}],
    "number": [True, SECRET, [1], {}],
    "boolean": [2, SECRET, [True], {}],
    "array": [True, {SECRET: SECRET}, [[SECRET]], [None]],
}
# These two also take an object, and `json` a list.
OTHER_WRONG_TYPES = {"json": [True], "headers": [True, {SECRET: [SECRET]}, [[SECRET]], [None]]}
NUMBERS = [-1, 0, 2**31, 2**32, 2**53, 2**63 - 1, 2**64 - 1, 2**64, -(2**63), 1e308, "１２"]
TEXTS = [
    "a" * HUGE,
    "(" * 499 + "1" + ")" * 499,
    "((a{99}){99}){99}",
    "a." * 5000,
    "9" * 40,
    "-9223372036854775807h",
    "9999-12-31T23:59:59Z",
    " ",
    "\0\x1b[2J\r\n",
    # Whatever byte a text is cut at, that is inside a character in one of these two.
    "𠮷" * 1200,
    "a" + "𠮷" * 1200,
    # Some of these change their length with their case.
    "İßẞǅ e\u0301\u202e１２：３０\u3000東京",
]


@dataclass
class OddCall:
    tool: str
    arguments: dict
    spoiled: str
    must_fail: bool = False

    def __str__(self) -> str:
        value = repr(self.arguments.get(self.spoiled, "absent"))
        return f"{self.tool}({self.spoiled}={value:.30})"


def odd_calls(tool: dict, sound: Callable[[], dict]) -> Iterator[OddCall]:
    """`sound` is asked anew for each call, since a name can be added only once."""
    schema = tool["inputSchema"]

    def having(name: str, value, must_fail: bool = False) -> OddCall:
        return OddCall(tool["name"], {**sound(), name: value}, name, must_fail)

    for name in schema.get("required", []):
        rest = {key: value for key, value in sound().items() if key != name}
        yield OddCall(tool["name"], rest, name, must_fail=True)
        yield having(name, None, must_fail=True)
    yield having("引数", SECRET, must_fail=True)
    for name, shape in schema.get("properties", {}).items():
        wrong = OTHER_WRONG_TYPES.get(name, WRONG_TYPES[shape["type"]])
        yield from (having(name, value, must_fail=True) for value in wrong)
        yield from (having(name, value) for value in _values(name, shape, sound().get(name)))
    if name := READ_BY_TYPE.get(tool["name"]):
        for kind in schema["properties"]["type"]["enum"]:
            for text in TEXTS:
                yield OddCall(tool["name"], {**sound(), "type": kind, name: text}, name)


def past_the_bounds(shape: dict) -> Iterator[tuple[int, object]]:
    """Each upper bound of an argument, with the least value over it."""
    if most := shape.get("maximum"):
        yield most, most + 1
    if most := shape.get("maxLength"):
        yield most, "a" * (most + 1)


def _values(name: str, shape: dict, sound) -> list:
    match shape["type"]:
        case "integer" | "number":
            return NUMBERS
        case "array":
            item = shape["items"].get("enum", sound or ["word"])[0]
            return [[], [item] * 10_000, *([text] for text in TEXTS)]
        case "string" if "enum" in shape:
            return ["a" * HUGE, TEXTS[-1]]
        case "string" if name in SECRET_ARGUMENTS:
            return [SECRET + "a" * HUGE, SECRET + TEXTS[-1]]
        case "string":
            near = [f"{sound}é", f"é{sound}", f"{sound[:-1]}𠮷"] if sound else []
            return TEXTS + near
    return []
