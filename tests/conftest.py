import pytest

pytest.register_assert_rewrite("clients", "servers", "support")
