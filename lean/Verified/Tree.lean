import Std.Data.TreeSet
import Verified.Subsets
/-!
# An accepted tree means that no AXp and no CXp is missing

Each branch of the tree *fixes* a feature on one side and *releases* it on the other. At every leaf,
the fixed features must be a listed AXp, or the released ones a listed CXp. Any set of features leads to
a leaf, so it holds a listed AXp or misses a listed CXp. `tree_complete`, the second argument, follows.
-/
namespace Verified
open List

inductive Tree
  | leaf
  | branch (feature : Nat) (fixing releasing : Tree)

def smallPowers : Array Nat := (Array.range 63).map (2 ^ ·)

/-- `2 ^ i`, which Lean would work out in big numbers even where it is small. -/
def bit (i : Nat) : Nat := if h : i < smallPowers.size then smallPowers[i] else 2 ^ i

theorem bit_eq (i : Nat) : bit i = 2 ^ i := by simp [bit, smallPowers]

/-- A set as bits, so that the order in which a path meets its features does not matter. -/
def mask : List Nat → Nat
  | [] => 0
  | i :: rest => mask rest ||| bit i

def masks (sets : List (List Nat)) : Std.TreeSet Nat := .ofList (sets.map mask)

def Tree.covers (axps cxps : Std.TreeSet Nat) (fixed released : Nat) : Tree → Bool
  | leaf => axps.contains fixed || cxps.contains released
  | branch i fixing releasing =>
    fixing.covers axps cxps (fixed ||| bit i) released &&
      releasing.covers axps cxps fixed (released ||| bit i)

def Tree.proves (tree : Tree) (axps cxps : List (List Nat)) : Bool :=
  tree.covers (masks axps) (masks cxps) 0 0

theorem testBit_mask {set : List Nat} {i : Nat} : (mask set).testBit i ↔ i ∈ set := by
  induction set <;> grind [mask, bit_eq]

theorem subset_of_masks {sets : List (List Nat)} {set : List Nat}
    (h : (masks sets).contains (mask set)) : ∃ listed ∈ sets, listed ⊆ set := by
  simp only [masks, Std.TreeSet.contains_ofList, contains_iff_mem, mem_map] at h
  obtain ⟨listed, isListed, same⟩ := h
  exact ⟨listed, isListed, fun i isMember => testBit_mask.mp (same ▸ testBit_mask.mpr isMember)⟩

/-- Walk down, fixing just the features that are `inside`. -/
theorem Tree.walk {axps cxps : List (List Nat)} (inside : Nat → Prop) {tree : Tree}
    {fixed released : List Nat}
    (h : tree.covers (masks axps) (masks cxps) (mask fixed) (mask released))
    (ofFixed : ∀ i ∈ fixed, inside i) (ofReleased : ∀ i ∈ released, ¬ inside i) :
    (∃ axp ∈ axps, ∀ i ∈ axp, inside i) ∨ ∃ cxp ∈ cxps, ∀ i ∈ cxp, ¬ inside i := by
  induction tree generalizing fixed released with
  | leaf =>
    obtain isAxp | isCxp := Bool.or_eq_true _ _ ▸ h
    · obtain ⟨axp, isListed, within⟩ := subset_of_masks isAxp
      exact .inl ⟨axp, isListed, fun i isMember => ofFixed i (within isMember)⟩
    · obtain ⟨cxp, isListed, within⟩ := subset_of_masks isCxp
      exact .inr ⟨cxp, isListed, fun i isMember => ofReleased i (within isMember)⟩
  | branch i fixing releasing ifFixed ifReleased =>
    obtain ⟨fixes, releases⟩ := Bool.and_eq_true _ _ ▸ h
    by_cases inside i
    · exact ifFixed (fixed := i :: fixed) fixes (by grind) ofReleased
    · exact ifReleased (released := i :: released) releases ofFixed (by grind)

variable {model : Model} {row : Point}

/-- Every AXp shares a feature with every CXp. -/
theorem axp_meets_cxp {axp cxp : List Nat} (isAxp : axp ∈ model.axps row)
    (isCxp : cxp ∈ model.cxps row) : ∃ i ∈ axp, i ∈ cxp := by
  obtain ⟨-, sufficient, -⟩ := mem_minimalSets.mp isAxp
  obtain ⟨-, ⟨point, inDomain, agrees, differs⟩, -⟩ := mem_minimalSets.mp isCxp
  have := sufficient point inDomain
  grind

theorem eq_of_minimal {property : List Nat → Prop} {part set : List Nat}
    (hPart : part ∈ minimalSets property model.features)
    (hSet : set ∈ minimalSets property model.features) (within : part ⊆ set) : part = set := by
  rw [mem_minimalSets] at hPart hSet
  exact hSet.2.2 part (sublist_of_subset model.nodup_features hPart.1 hSet.1 within) hPart.2.1

/-- **If the listed sets are AXps and CXps, and a tree is accepted, then they are all that there are.** -/
theorem tree_complete {tree : Tree} {axps cxps : List (List Nat)} (h : tree.proves axps cxps)
    (areAxps : ∀ set ∈ axps, set ∈ model.axps row) (areCxps : ∀ set ∈ cxps, set ∈ model.cxps row) :
    (∀ set, set ∈ axps ↔ set ∈ model.axps row) ∧ ∀ set, set ∈ cxps ↔ set ∈ model.cxps row := by
  have walk (inside) := Tree.walk inside (fixed := []) (released := []) h (by simp) (by simp)
  refine ⟨fun set => ⟨areAxps set, fun isAxp => ?_⟩, fun set => ⟨areCxps set, fun isCxp => ?_⟩⟩
  · obtain ⟨axp, isListed, within⟩ | ⟨cxp, isListed, apart⟩ := walk (· ∈ set)
    · exact eq_of_minimal (areAxps axp isListed) isAxp (fun _ => within _) ▸ isListed
    · have := axp_meets_cxp isAxp (areCxps cxp isListed)
      grind
  · obtain ⟨axp, isListed, apart⟩ | ⟨cxp, isListed, within⟩ := walk (· ∉ set)
    · have := axp_meets_cxp (areAxps axp isListed) isCxp
      grind
    · exact eq_of_minimal (areCxps cxp isListed) isCxp (by grind) ▸ isListed

end Verified
