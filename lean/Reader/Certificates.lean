import Reader.Json
import Verified.Tree
/-!
# Reading a certificate's tree

The bits are the tree in preorder, with 1 for a branch and 0 for a leaf. The theorem holds for any
tree, so a mistake here could only make a true row fail.
-/
namespace Reader
open Lean (Json)
open Verified

def hexDigit? (char : Char) : Option UInt8 := ("0123456789abcdef".toList.idxOf? char.toLower).map .ofNat

def bitAt? (digits : Array UInt8) (position : Nat) : Option Bool :=
  digits[position / 4]?.map (·.toNat.testBit (3 - position % 4))

/-- The subtree that starts at this bit, and the bit after it. -/
def subtree? (digits : Array UInt8) (order : List Nat) (position : Nat) : Option (Tree × Nat) := do
  if !(← bitAt? digits position) then return (.leaf, position + 1)
  match order with
  | [] => none
  | feature :: later =>
    let (fixing, position) ← subtree? digits later (position + 1)
    let (releasing, position) ← subtree? digits later position
    return (.branch feature fixing releasing, position)

def readTree (width : Nat) (certificate : Json) : Check Tree := do
  let order ← field certificate "order" (listOf natural)
  need (order.mergeSort.isSublist (List.range width)) "order: not valid"
  let hex ← field certificate "tree" text
  let digits ← needSome (hex.toList.toArray.mapM hexDigit?) "tree: not hex" .malformed
  need (digits.size % 2 = 0) "tree: not whole bytes" .malformed
  let (tree, used) ← needSome (subtree? digits order 0) "complete: the certificate does not prove it" .false
  let left := 4 * digits.size - used
  need (left < 8 && (List.range' used left).all (bitAt? digits · = some false)) "tree: bits are left over"
  return tree

end Reader
