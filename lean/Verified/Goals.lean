import Verified.Claims
import Verified.Subsets
/-!
# The minimal sets whose gaps reach a goal

In whole units, the AXps are such sets for one goal, and the CXps for another. No gap is negative,
so a set is minimal exactly if it falls short without any one of its features.
-/
namespace Verified
open List
variable (gap : Nat → Nat) (goal : Nat)

def total (set : List Nat) : Nat := (set.map gap).sum

noncomputable def reaching (whole : List Nat) : List (List Nat) :=
  minimalSets (goal ≤ total gap ·) whole

def isMinimal (set : List Nat) : Bool :=
  let sum := total gap set
  goal ≤ sum && set.all fun i => sum < goal + gap i

/-- At least what any `size` features of the whole can add up to, whatever the `level`. It is exact
if the level is the largest gap that they leave out. -/
def mostOf (whole : List Nat) (size level : Nat) : Nat :=
  size * level + total (gap · - level) whole

/-- No set that is shorter than the first reaches the goal. If there is no first, none does.
`descending` should be the gaps in order, and serves only to choose the level. -/
def startsWithSmallest (whole descending : List Nat) : List (List Nat) → Bool
  | [] => total gap whole < goal
  | first :: _ =>
    let shorter := first.length - 1
    first.isEmpty || mostOf gap whole shorter (descending.getD shorter 0) < goal

variable {gap goal}

@[simp] theorem total_nil : total gap [] = 0 := rfl

@[simp] theorem total_cons (i : Nat) (set : List Nat) :
    total gap (i :: set) = gap i + total gap set := rfl

theorem total_perm {s t : List Nat} (h : s ~ t) : total gap s = total gap t :=
  (h.map gap).sum_nat

theorem lacks_one {part set : List Nat} (h : part <+ set) (differs : part ≠ set) :
    ∃ i ∈ set, total gap part + gap i ≤ total gap set := by
  induction h with
  | slnil => contradiction
  | cons i h _ => exact ⟨i, mem_cons_self, by have := sum_sublist h gap; simp [total]; omega⟩
  | cons_cons i _ ih =>
    obtain ⟨j, isMember, bound⟩ := ih (by grind)
    exact ⟨j, mem_cons_of_mem _ isMember, by simp; omega⟩

theorem isMinimal_iff {set : List Nat} : isMinimal gap goal set ↔
    goal ≤ total gap set ∧ ∀ part, part <+ set → goal ≤ total gap part → part = set := by
  simp only [isMinimal, Bool.and_eq_true, decide_eq_true_eq, all_eq_true, and_congr_right_iff]
  refine fun _ => ⟨fun needsEach part isPart reaches => ?_, fun minimal i isMember => ?_⟩
  · refine Decidable.byContradiction fun differs => ?_
    obtain ⟨i, isMember, _⟩ := lacks_one (gap := gap) isPart differs
    have := needsEach i isMember
    omega
  · have split := total_perm (gap := gap) (perm_cons_erase isMember)
    have differs : set.erase i ≠ set := by simpa using isMember
    have := mt (minimal _ erase_sublist) differs
    rw [total_cons] at split
    omega

theorem reaching_eq_filter (whole : List Nat) :
    reaching gap goal whole = (subsets whole).filter (isMinimal gap goal) :=
  filter_congr fun set _ => by rw [Bool.eq_iff_iff]; simp [isMinimal_iff, mem_subsets]

theorem mem_reaching {set whole : List Nat} :
    set ∈ reaching gap goal whole ↔ set <+ whole ∧ isMinimal gap goal set := by
  simp [reaching_eq_filter, mem_subsets]

theorem isMinimal_perm {s t : List Nat} (h : s ~ t) : isMinimal gap goal s = isMinimal gap goal t := by
  simp only [isMinimal, total_perm h, h.all_eq]

theorem total_le_mostOf {set whole : List Nat} (h : set <+ whole) (level : Nat) :
    total gap set ≤ mostOf gap whole set.length level := by
  induction h <;> simp_all [mostOf, Nat.add_mul] <;> omega

theorem startsWithSmallest_sound {whole descending : List Nat} {listed : List (List Nat)}
    (h : startsWithSmallest gap goal whole descending listed) :
    ∀ set ∈ reaching gap goal whole, ∃ first ∈ listed.head?, first.length ≤ set.length := by
  intro set isOne
  obtain ⟨isSet, reaches, -⟩ := mem_minimalSets.mp isOne
  match listed with
  | [] =>
    have := sum_sublist isSet gap
    have : total gap whole < goal := of_decide_eq_true h
    grind [total]
  | first :: _ =>
    refine ⟨first, rfl, Nat.le_of_not_lt fun isShorter => ?_⟩
    simp only [startsWithSmallest, Bool.or_eq_true, decide_eq_true_eq] at h
    generalize List.getD _ _ _ = level at h
    have bound := total_le_mostOf (gap := gap) isSet level
    have := Nat.mul_le_mul_right level (Nat.le_sub_one_of_lt isShorter)
    grind [mostOf]

end Verified
