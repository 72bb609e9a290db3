import pytest
import routed

from support.lab import Lab


@pytest.fixture(scope="module", params=["raw", "datagram"])
def socket_kind(request):
    return request.param


@pytest.fixture(scope="module")
def network(socket_kind, tmp_path_factory):
    with Lab(tmp_path_factory.mktemp("lab")) as lab:
        yield routed.build(lab, socket_kind)


@pytest.fixture(params=routed.FAMILIES, ids=lambda family: family.name)
def family(request):
    return request.param
