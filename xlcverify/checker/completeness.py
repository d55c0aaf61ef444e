"""No AXp and no CXp is missing from the lists.

The certificate is a binary tree. Each branch takes one feature, and *fixes* it in one subtree and
*releases* it in the other. `certificate_leaves` confirms that every branch has both subtrees, and
that no feature is taken twice on a path. Each leaf must be *covered*: its fixed features hold a
listed AXp, or its released features hold a listed CXp. (In a binary additive model they must be
just that set, which is stricter and quicker to test.)

Why that is a proof, given that the listed sets are true AXps and CXps:

    Take any AXp A. Walk down from the root, fixing a feature if it is in A and releasing it if not.
    At the leaf, the fixed features are all in A, and the released ones are all outside it. Those
    cannot hold a CXp, for then the class could change with A fixed. So the fixed ones hold a listed
    AXp. That is a sufficient subset of A, and A has no feature to spare, so it is A. A is listed.

    Take any CXp C, and release a feature if it is in C. The fixed features at that leaf cannot hold
    an AXp, for then releasing C would change nothing. So the released ones, which are all in C,
    hold a listed CXp, and that is C.

Nothing here rests on how the tree was found, or on the kind of model. A wrong tree can only fail.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator

from xlcverify.checker.explanations import Listed
from xlcverify.checker.findings import FALSE, Finding, Record, need, typed, typed_list

NOT_PROVED = "complete: the certificate does not prove it"


def certificate_leaves(certificate: Record, width: int) -> Iterator[tuple[int, int]]:
    """The fixed and the released features at each leaf, as bit masks.

    The tree is in preorder, with 1 for a branch and 0 for a leaf. A branch at depth d takes the
    feature order[d], and its first subtree is the one that fixes it.
    """
    order = typed_list(certificate["order"], int)
    is_valid = len(set(order)) == len(order) and all(0 <= index < width for index in order)
    need(is_valid, "order: not valid")
    octets = bytes.fromhex(typed(certificate["tree"], str))
    bits = iter("".join(map("{:08b}".format, octets)))

    unread_subtrees = [(0, 0, 0)]
    while unread_subtrees:
        depth, fixed, released = unread_subtrees.pop()
        bit = next(bits, None)
        if bit == "0":
            yield fixed, released
        elif bit == "1" and depth < len(order):
            feature = 1 << order[depth]
            unread_subtrees.append((depth + 1, fixed, released | feature))
            unread_subtrees.append((depth + 1, fixed | feature, released))
        else:
            raise Finding(FALSE, NOT_PROVED)

    padding = "".join(bits)
    need(len(padding) < 8 and "1" not in padding, "tree: bits are left over")


def check_complete(
    certificate: Record,
    width: int,
    listed: Listed,
    holds_a_listed_set: Callable[[int, int], bool] | None = None,
) -> None:
    """In a binary additive model, a leaf's fixed or released features are themselves listed.

    Other models give `holds_a_listed_set`, to look among the subsets at a leaf where they are not.
    """
    axps, cxps = listed
    for fixed, released in certificate_leaves(certificate, width):
        if fixed in axps or released in cxps:
            continue
        need(holds_a_listed_set and holds_a_listed_set(fixed, released), NOT_PROVED)
