"""A webhook that asks for a pause gets it."""

from alert_receivers import Receivers, Webhook
from test_alerts import QUICK, add_service
from twsnmp_site import connect

from support.lab import Lab
from support.processes import wait_until


def test_the_next_attempt_is_no_earlier_than_retry_after(tmp_path):
    with Lab(tmp_path) as lab, Receivers(lab.host("monitor"), tmp_path) as receivers:
        hook = Webhook(receivers).start(429, retry_after="5")
        with connect(receivers.host, tmp_path, config=QUICK + hook.channel("hook")) as client:
            add_service(client, "a", receivers.bind()[1])
            wait_until(lambda: len(hook.posts) >= 2, hook.kinds)
    assert hook.posts[0] == hook.posts[1] and hook.times[1] - hook.times[0] >= 5
