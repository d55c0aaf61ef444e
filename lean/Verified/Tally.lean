import Verified.Claims
import Verified.Subsets
/-!
# From a tally of the AXps to FFA and WFFA

A tally has the number of AXps, and for each feature a sum over those that hold it, in which an AXp
weighs something that depends on its size. The weight is 1 for FFA, and one over the size for WFFA.
-/
namespace Verified
open List

def holding (i : Nat) (sets : List (List Nat)) : List (List Nat) := sets.filter (i ∈ ·)

structure Tally where
  count : Nat
  sums : (weight : Nat → Rat) → Array Rat

structure Tally.IsOf (tally : Tally) (width : Nat) (sets : List (List Nat)) : Prop where
  count : tally.count = sets.length
  sums : ∀ weight, ∀ i < width,
    (tally.sums weight)[i]! = ((holding i sets).map (weight ·.length)).sum

def addToEach (sums : Array Rat) (set : List Nat) (amount : Rat) : Array Rat :=
  set.foldl (fun sums i => sums.modify i (· + amount)) sums

def Tally.ofList (width : Nat) (sets : List (List Nat)) : Tally where
  count := sets.length
  sums weight := sets.foldl (fun sums set => addToEach sums set (weight set.length)) (.replicate width 0)

theorem addToEach_get {sums : Array Rat} {set : List Nat} {amount before : Rat} {i : Nat}
    (distinct : set.Nodup) (h : sums[i]? = some before) :
    (addToEach sums set amount)[i]? = some (if i ∈ set then before + amount else before) := by
  induction set generalizing sums before with
  | nil => simpa [addToEach]
  | cons j rest ih =>
    obtain ⟨fresh, distinct⟩ := nodup_cons.mp distinct
    have := ih (sums := sums.modify j (· + amount))
      (before := if j = i then before + amount else before) distinct (by grind)
    grind [addToEach]

theorem Tally.ofList_isOf {width : Nat} {listed all : List (List Nat)} (same : listed ~ all)
    (distinct : ∀ set ∈ listed, set.Nodup) : (Tally.ofList width listed).IsOf width all := by
  refine ⟨same.length_eq, fun weight i isFeature => ?_⟩
  rw [holding, ← sum_perm (same.filter _)]
  suffices ∀ (sums : Array Rat) before, sums[i]? = some before →
      (listed.foldl (fun sums set => addToEach sums set (weight set.length)) sums)[i]? =
        some (before + ((listed.filter (i ∈ ·)).map (weight ·.length)).sum) by
    have := this (.replicate width 0) 0 (by grind)
    simp [ofList, getElem!_def, this, Rat.zero_add]
  clear same
  induction listed with
  | nil => simp [Rat.add_zero]
  | cons set rest ih =>
    intro sums before h
    rw [foldl_cons, ih (by grind) _ _ (addToEach_get (distinct set mem_cons_self) h)]
    grind

/-- The first key of the attribution that the tally does not give. -/
def Attribution.wrongKey (stated : Attribution) (tally : Tally) (features : List Nat) : Option String :=
  let times := tally.sums fun _ => 1
  let weighted := tally.sums fun size => 1 / size
  if stated.count ≠ tally.count then some "count"
  else if features.any fun i => stated.ffa i ≠ times[i]! / tally.count then some "ffa_exact"
  else if features.any fun i => stated.wffa i ≠ weighted[i]! / tally.count then some "wffa_exact"
  else if stated.necessary ≠ features.filter (stated.ffa · = 1) then some "necessary"
  else if stated.irrelevant ≠ features.filter (stated.ffa · = 0) then some "irrelevant"
  else none

theorem Attribution.isTrue_of_tally {stated : Attribution} {tally : Tally} {model : Model} {row : Point}
    (isTally : tally.IsOf model.width (model.axps row))
    (h : stated.wrongKey tally model.features = none) : stated.IsTrue model row := by
  simp only [wrongKey] at h
  repeat (split at h; contradiction)
  rename_i count ffa wffa necessary irrelevant
  simp only [any_eq_true, decide_eq_true_eq, not_exists, not_and, ne_eq, Decidable.not_not] at *
  have trueFfa (i) (isFeature : i ∈ model.features) : stated.ffa i = model.ffa row i := by
    rw [ffa i isFeature, isTally.sums _ i (mem_range.mp isFeature), isTally.count, sum_ones]
    rfl
  refine ⟨count.trans isTally.count, trueFfa, fun i isFeature => ?_, ?_, ?_⟩
  · rw [wffa i isFeature, isTally.sums _ i (mem_range.mp isFeature), isTally.count]
    rfl
  · exact necessary.trans (filter_congr (by grind))
  · exact irrelevant.trans (filter_congr (by grind))

end Verified
