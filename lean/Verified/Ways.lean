import Verified.Goals
/-!
# The minimal sets are the ways to meet a need

Take the features in descending order of gap, and fix or release each. The *need* is the goal less
the gaps fixed so far, and once it is 0 all the rest are released. The last feature fixed has the
smallest gap, so the sets that arise are just those with none to spare.
-/
namespace Verified
open List

/-- For proofs only: there may be trillions. -/
noncomputable def ways (gap : Nat → Nat) : List Nat → Nat → List (List Nat)
  | [], need => if need = 0 then [[]] else []
  | i :: rest, need =>
    if need = 0 then [[]] else (ways gap rest (need - gap i)).map (i :: ·) ++ ways gap rest need

variable {gap : Nat → Nat}

@[simp] theorem ways_met (order : List Nat) : ways gap order 0 = [[]] := by
  cases order <;> simp [ways]

theorem isMinimal_zero (set : List Nat) : isMinimal gap 0 set = set.isEmpty := by
  cases set <;> simp [isMinimal] <;> omega

theorem isMinimal_cons {i need : Nat} {set : List Nat} (unmet : need ≠ 0)
    (isLargest : ∀ j ∈ set, gap j ≤ gap i) :
    isMinimal gap need (i :: set) = isMinimal gap (need - gap i) set := by
  rw [Bool.eq_iff_iff]
  cases set <;> simp [isMinimal] <;> grind

theorem reaching_zero (order : List Nat) : reaching gap 0 order = [[]] := by
  rw [reaching_eq_filter, funext isMinimal_zero]
  induction order <;> simp_all [subsets, filter_map, Function.comp_def]

theorem ways_eq_reaching {order : List Nat} (descends : order.Pairwise (gap · ≥ gap ·)) (need : Nat) :
    ways gap order need = reaching gap need order := by
  induction order generalizing need with
  | nil => simp [ways, reaching_eq_filter, subsets, isMinimal, filter_cons]
  | cons i rest ih =>
    by_cases met : need = 0
    · simp [met, reaching_zero]
    obtain ⟨isLargest, descends⟩ := pairwise_cons.mp descends
    simp only [ways, met, ih descends, reaching_eq_filter, subsets, filter_append, filter_map, if_false]
    congr 2
    refine filter_congr fun set isSubset => (isMinimal_cons met fun j isMember => ?_).symm
    exact isLargest j ((mem_subsets.mp isSubset).subset isMember)

theorem ways_subset {order set : List Nat} {need : Nat} (h : set ∈ ways gap order need) :
    set <+ order := by
  induction order generalizing need set <;> grind [ways]

end Verified
