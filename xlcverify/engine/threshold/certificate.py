"""The search tree whose leaves are the AXps and the CXps, as a certificate that both lists are complete."""

from xlcverify.engine.threshold.reduction import Reduction


def packed(bits: str) -> str:
    padded = bits + "0" * (-len(bits) % 8)
    return f"{int(padded, 2):0{len(padded) // 4}x}"


def tree_of(reduction: Reduction) -> str:
    """In preorder, 1 for a branch and 0 for a leaf, as hex. ``docs/bundle-format.md`` has the rules."""
    gaps, bits = reduction.axp.gaps, []
    nodes = [(0, reduction.axp.need, reduction.cxp.need)]
    while nodes:
        depth, to_suffice, to_flip = nodes.pop()
        if to_suffice <= 0 or to_flip <= 0:
            bits.append("0")
        else:
            bits.append("1")
            nodes += [
                (depth + 1, to_suffice, to_flip - gaps[depth]),
                (depth + 1, to_suffice - gaps[depth], to_flip),
            ]
    return packed("".join(bits))
