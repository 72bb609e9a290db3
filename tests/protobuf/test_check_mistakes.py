"""check_project against protoc, on written mistakes and on random changes to them."""

import os
import random

import pytest
from mistake_cases import Files, new_project, read_cases, write
from verdicts import diagnostics, places, protoc_verdict

CASES = read_cases()


@pytest.fixture(scope="module")
def checked(tmp_path_factory):
    """Every case in one project, where they coexist."""
    root = new_project(tmp_path_factory.mktemp("mistakes"))
    paths = {
        case.name: (write(root, f"wrong{n}", case.wrong), write(root, f"right{n}", case.right))
        for n, case in enumerate(CASES)
    }
    assert len(paths) == len(CASES) > 250
    return root, paths, diagnostics(root)


@pytest.mark.parametrize("name", [case.name for case in CASES])
def test_a_mistake_is_refused_on_protocs_line_and_its_near_miss_is_accepted(checked, name):
    root, paths, found = checked
    wrong, right = paths[name]

    theirs, ours = protoc_verdict(root, wrong[0]), places(found, wrong)
    report = theirs.output, [found[path] for path in wrong]
    assert not theirs.accepted
    assert ours, report
    if lines := [line for path, line in theirs.errors if path == wrong[0]]:
        assert (wrong[0], lines[0]) in ours, report
        # protoc stops at its first stage that fails, so a case must have one mistake only.
        assert ours <= set(theirs.errors), report

    theirs = protoc_verdict(root, right[0])
    report = theirs.output, [found[path] for path in right]
    assert theirs.accepted, report
    assert not places(found, right), report
    if "Extension number" not in theirs.output:
        assert set(theirs.warnings) <= places(found, right, "warning"), report


def statements(tokens: list[str]) -> list[slice]:
    """Each run from the start of a statement to its `;` or `}`."""
    found, starts = [], [0]
    for position, token in enumerate(tokens):
        if token == "{":
            starts.append(position + 1)
        elif token in ";}":
            if token == "}" and len(starts) > 1:
                starts.pop()
            found.append(slice(starts[-1], position + 1))
            starts[-1] = position + 1
    return found


def kind(token: str) -> str:
    """A token is replaced by one of its kind, so that most changes still parse."""
    for words in (
        {"optional", "required", "repeated"},
        {"message", "enum", "service", "oneof", "extend", "option", "import", "reserved", "rpc"},
    ):
        if token in words:
            return min(words)
    if token[0].isalpha() or token[0] in "._":
        return "word"
    return "number" if token[0].isdigit() else "string" if token[0] in "\"'" else "symbol"


def mutated(generator: random.Random, files: Files) -> Files:
    files = {name: list(tokens) for name, tokens in files.items()}
    tokens = generator.choice([files["main.proto"], *files.values()])
    donor = generator.choice([tokens, generator.choice(CASES).right["main.proto"]])
    if not tokens or not donor:
        return files
    at = generator.randrange(len(tokens))
    match generator.choice(["token"] * 4 + ["graft"] * 4 + ["edition"] * 2 + ["cut", "drop"]):
        case "token":
            at = generator.choice([n for n, it in enumerate(tokens) if kind(it) != "symbol"] or [0])
            alike = [it for it in donor if kind(it) == kind(tokens[at])]
            tokens[at] = generator.choice(alike or donor)
        case "graft":
            at = generator.choice([n + 1 for n, it in enumerate(tokens) if it in ";{}"] or [0])
            tokens[at:at] = donor[generator.choice(statements(donor)[1:] or [slice(0)])]
        case "edition":
            tokens[:3] = generator.choice(CASES).right["main.proto"][:3]
        case "cut":
            del tokens[generator.choice(statements(tokens)[1:] or [slice(0)])]
        case "drop":
            del tokens[at]
    return files


def test_random_changes_get_protocs_verdict(tmp_path):
    """MUTANTS and SEED in the environment make for a longer or another run."""
    generator = random.Random(int(os.environ.get("SEED", 1)))
    root, mutants = new_project(tmp_path), []
    for number in range(int(os.environ.get("MUTANTS", 1500))):
        case = generator.choice(CASES)
        files = generator.choice([case.right, case.right, case.wrong])
        for _ in range(generator.choice([1, 1, 2])):
            files = mutated(generator, files)
        mutants.append(write(root, f"m{number}", files))
    found = diagnostics(root)

    differences, accepted, located, same_line = [], 0, 0, 0
    for paths in mutants:
        theirs = protoc_verdict(root, paths[0])
        if theirs is None:
            continue
        # A file that main.proto no longer imports is not protoc's concern.
        reached = [it for it in paths if it == paths[0] or is_imported(root, paths, it)]
        ours = places(found, reached)
        if theirs.accepted == bool(ours):
            differences.append((paths[0], theirs.output, [found[path] for path in reached]))
        accepted += theirs.accepted
        if theirs.errors:
            located += 1
            same_line += not ours.isdisjoint(theirs.errors)
    print(f"{len(mutants)} mutants, {accepted} accepted; same line in {same_line} of {located}")
    assert differences[:10] == []
    assert len(mutants) / 8 < accepted < len(mutants) / 2
    assert same_line > 0.95 * located


def is_imported(root, paths: list[str], path: str) -> bool:
    reached = paths[:1]
    for importer in reached:
        text = (root / importer).read_text()
        reached += [it for it in paths if f'"{it}"' in text and it not in reached]
    return path in reached
