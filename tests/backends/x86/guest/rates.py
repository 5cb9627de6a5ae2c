"""What the guests' PMU counts, as scripts/x86-guest.sh states it, and the trees that follow by the
vendors' published formulas."""
import re

WIDTHS = {"skl": 4, "skx": 4, "icl": 5, "icx": 5, "tgl": 5, "lnl": 8, "zen5": 8}
E_CORE_WIDTHS = {"adl": 5, "mtl": 6, "srf": 6, "lnl": 8}
REGISTER = {"topdown-retiring": 0x66, "topdown-bad-spec": 0x1a, "topdown-fe-bound": 0x33,
            "topdown-be-bound": 0x4c, "topdown-heavy-ops": 0x19, "topdown-br-mispredict": 0x14,
            "topdown-fetch-lat": 0x1e, "topdown-mem-bound": 0x32}
# The kernel gives these to fixed counters, which the guest's PMU takes for other events.
PSEUDO_CODES = {(0, 1): (0xc0, 0), (0, 3): (0x3c, 0)}


def is_amd(guest):
    return guest.model.startswith("zen")


def width(guest, device):
    is_e_core = device == "cpu_atom" or guest.model == "srf"
    return E_CORE_WIDTHS[guest.model] if is_e_core else WIDTHS.get(guest.model, 6)


def other(event, umask=0, cmask=0):
    """Of an event without a rate of its own, in a cycle."""
    return (1 + ((event & 255) + (umask & 255) + cmask) % 31) / 256


def of_encoding(guest, device, encoding):
    """Events in a cycle, or None for an encoding that does not show the code."""
    name = encoding.split("/")[1]
    if name == "slots" or name in REGISTER:
        return width(guest, device) * REGISTER.get(name, 255) / 255
    terms = {key: int(value, 0) for key, value in re.findall(r"(\w+)=(\w+)", encoding)}
    # An offcore event's code depends on the register that the kernel gives it.
    if "event" not in terms or "offcore_rsp" in terms or not encoding.startswith("cpu"):
        return None
    code, cmask = (terms["event"] & 255, terms.get("umask", 0) & 255), terms.get("cmask", 0)
    code = PSEUDO_CODES.get(code, code)
    own = {(0x76, 0): 1} if is_amd(guest) else \
        {(0x3c, 0): 1, (0x3c, 1): 1, (0xa4, 1): width(guest, device)}
    return other(*code, cmask) if cmask else {(0xc0, 0): 1.5, **own}.get(code, other(*code))


def level_1(guest, device):
    """Frontend_Bound and Retiring in percent, or None without a tree of slots."""
    slots = width(guest, device) / 100
    if guest.model in ("zen2", "zen3"):
        return None
    if is_amd(guest):
        return other(0xa0, 0x01) / slots, other(0xc1) / slots
    if guest.model in ("skl", "skx"):
        slots *= 1 if "--no-smt" in guest.options else (1 + other(0x3c, 2)) / 2
        return other(0x9c, 1) / slots, other(0xc2, 2) / slots
    if device == "cpu_atom" or guest.model == "srf":
        codes = {"adl": [(0x71,), (0xc2,)], "lnl": [(0x9c, 1), (0xc2, 2)]}
        return [other(*code) / slots for code in codes.get(guest.model, [(0x71,), (0x72,)])]
    dropped = {5: other(0x0d, 0x10), 6: other(0xad, 0x10), 8: 0}[width(guest, device)] / slots
    if "--virtual" in guest.options:
        return other(0x9c, 1) / slots - dropped, other(0xc2, 2) / slots
    return 20 - dropped, 40
