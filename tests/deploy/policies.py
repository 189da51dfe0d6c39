"""What NetworkPolicies allow, by Kubernetes' rules. No network plugin runs in these tests."""

from dataclasses import dataclass, field
from ipaddress import ip_address, ip_network

from tests.deploy.chart import NAMESPACE, selects


@dataclass
class Party:
    """A pod, or a host outside the cluster if it has an address."""

    labels: dict = field(default_factory=dict)
    namespace: str | None = NAMESPACE
    address: str | None = None


def host(address):
    """Only ever compared with the policies' ranges. Nothing connects to it."""
    return Party(namespace=None, address=address)


def allowed(release, source, target, port, protocol="TCP"):
    policies = [policy["spec"] for policy in release.all("NetworkPolicy").values()]
    return _lets(policies, source, "Egress", target, port, protocol) and _lets(
        policies, target, "Ingress", source, port, protocol
    )


def _lets(policies, party, direction, other, port, protocol):
    binding = [
        policy
        for policy in policies
        if party.namespace == NAMESPACE
        and direction in policy["policyTypes"]
        and selects(policy["podSelector"], party.labels)
    ]
    side = "to" if direction == "Egress" else "from"
    # A rule that lists no peers, or no ports, allows all of them.
    return not binding or any(
        (not rule.get(side) or any(_is(peer, other) for peer in rule[side]))
        and (not rule.get("ports") or any(_covers(p, port, protocol) for p in rule["ports"]))
        for policy in binding
        for rule in policy.get(direction.lower(), [])
    )


def _covers(entry, port, protocol):
    return entry["protocol"] == protocol and entry.get("port", port) == port


def _is(peer, party):
    if "ipBlock" in peer:
        return bool(party.address) and ip_address(party.address) in ip_network(
            peer["ipBlock"]["cidr"]
        )
    name = "kubernetes.io/metadata.name"
    namespaces = peer.get("namespaceSelector", {"matchLabels": {name: NAMESPACE}})
    return (
        not party.address
        and selects(namespaces, {name: party.namespace})
        and selects(peer.get("podSelector", {}), party.labels)
    )
