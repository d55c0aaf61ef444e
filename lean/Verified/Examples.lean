import Verified.Check
/-!
# The hypotheses can be met

A theorem that no input satisfies would be true and useless. Here Lean's kernel itself runs the checker
on the README's loan, and on a model with a bin, floats, a code and an exact tie. The results follow
about the specification's own `axps` and `ffa`, which cannot be computed from their definitions.
-/
namespace Verified.Examples

theorem ok_of_accepts {check : Check Unit} (h : check.isOk) : check = .ok () := by
  cases check <;> simp_all [Except.isOk, Except.toBool]

/-! ## Income, debt and arrears -/

def real (weight lower upper : Rat) : Feature :=
  .numeric ⟨false, none⟩ [⟨.including lower, .including upper, weight, 0⟩] [] none

def arrears : Feature := .categorical [("None", 1), ("Some", -1.5)] none none

def loan : Model where
  width := 3
  feature i := #[real 0.00005 0 100000, real (-3) 0 1, arrears][i]!
  bias := -1
  tie := .negative

def applicant : Point := (#[.number 90000, .number 0.2, .label "None"][·]!)

def worst : Point := (#[.number 0, .number 1, .label "Some"][·]!)

def shares : Attribution where
  count := 2
  ffa := (#[1, 0.5, 0.5][·]!)
  wffa := (#[0.5, 0.25, 0.25][·]!)
  necessary := [0]
  irrelevant := []

def listed : Record where
  prediction := .positive
  axps := [[0, 1], [0, 2]]
  cxps := [[0], [1, 2]]
  complete := true
  attribution := some shares
  conditions i := [.within (.including 90000) .unbounded [], .within .unbounded (.including 0.2) [],
    .equals (.label "None")][i]?
  changes := some (some ∘ worst)

def counted : Record := { listed with axps := [[0, 1]], cxps := [[0]], complete := false }

/-- In tenths, the gaps are 45, 24 and 25, and an AXp's must reach 56. A node is its least and its
greatest need, and the places in the next layer to which fixing and releasing lead. -/
def graph : Graph where
  layers := [
    ⟨0, #[⟨56, 56, 0, 1⟩]⟩,
    ⟨2, #[⟨11, 11, 0, 1⟩, ⟨56, 56, 2, 2⟩]⟩,
    ⟨1, #[⟨0, 0, 0, 0⟩, ⟨1, 24, 0, 1⟩, ⟨25, 56, 1, 1⟩]⟩]
  root := 0

def help : Help where
  tree := .branch 0 (.branch 2 .leaf (.branch 1 .leaf .leaf)) .leaf
  sort _ := [0, 2, 1]
  findGraph _ _ := .ok graph

theorem listed_is_true : listed.IsTrue (loan.widenedTo applicant) applicant :=
  check_sound (help := help) (ok_of_accepts (by decide +kernel))

theorem counted_is_true : counted.IsTrue (loan.widenedTo applicant) applicant :=
  check_sound (help := help) (ok_of_accepts (by decide +kernel))

theorem debt_is_in_half : (loan.widenedTo applicant).ffa applicant 1 = 0.5 :=
  ((counted_is_true.attribution shares rfl).ffa 1 (by decide)).symm

/-- The hypotheses of `sufficient_iff_gaps`. -/
theorem loan_has_gaps : loan.Has applicant ∧ loan.IsWorst applicant worst :=
  ⟨fun i h => Feature.has_sound (by revert i; decide +kernel),
    fun i h => Feature.isWorst_sound (by revert i; decide +kernel)⟩

theorem income_is_not_enough : ¬ loan.Sufficient applicant [0] := by
  rw [sufficient_iff_gaps loan_has_gaps.1 loan_has_gaps.2]
  decide +kernel

/-! ## A tie -/

/-- The score is 1 from the float 0.5 on, but for the code 7, and otherwise exactly 0. -/
def step (tie : Class) : Model where
  width := 1
  feature _ := .numeric ⟨false, some ⟨24, -149, 104⟩⟩
    [⟨.unbounded, .excluding 0.5, 0, 0⟩, ⟨.including 0.5, .unbounded, 0, 1⟩] [(7, 0)] none
  bias := 0
  tie := tie

def three : Point := fun _ => .number 3

/-- No float32 lies between `0.5 - 2 ^ -25` and 0.5, so the rule may start just above the first. -/
def needed : Record where
  prediction := .positive
  axps := [[0]]
  cxps := [[0]]
  complete := false
  attribution := none
  conditions _ := some (.within (.excluding (0.5 - 1 / 2 ^ 25)) .unbounded [7])
  changes := some fun _ => some (.number 7)

def constant : Record := { needed with axps := [[]], cxps := [], changes := none }

theorem needed_if_ties_are_lost : needed.IsTrue ((step .negative).widenedTo three) three :=
  check_sound (help := { help with sort _ := [0] }) (ok_of_accepts (by decide +kernel))

theorem constant_if_ties_are_won : constant.IsTrue ((step .positive).widenedTo three) three :=
  check_sound (help := { help with sort _ := [0] }) (ok_of_accepts (by decide +kernel))

/-- The specification is strong enough to call the other record false. -/
theorem not_constant_if_ties_are_lost : ¬ constant.IsTrue ((step .negative).widenedTo three) three := by
  intro isTrue
  have isAxp := isTrue.axps.each [] (by decide)
  have := needed_if_ties_are_lost.axps.smallest [] isAxp
  simp [needed] at this

end Verified.Examples
