import Verified.Gaps
import Verified.Goals
/-!
# Gaps in whole units

Times a common denominator, the gaps and the lead are whole numbers. Then the CXps are the minimal sets
whose gaps reach `flipGoal`, the least loss that the lead does not survive. The AXps are those that
leave less than that outside them.
-/
namespace Verified
open List

structure Units where
  gap : Nat → Nat
  keepGoal : Nat
  flipGoal : Nat

structure Units.Describe (units : Units) (model : Model) (row : Point) : Prop where
  axps : model.axps row = reaching units.gap units.keepGoal model.features
  cxps : model.cxps row = reaching units.gap units.flipGoal model.features

def leastFatalLoss (own tie : Class) (lead : Nat) : Nat := if own = tie then lead + 1 else lead

/-- It tests that the scale makes each number whole, which is shorter than proving that it must. -/
def Model.units? (model : Model) (row worst : Point) : Option Units :=
  let own := model.predict row
  let lead := model.lead row
  let gaps := (Array.range model.width).map (model.drop row own worst)
  let scale := gaps.foldl (·.lcm ·.den) lead.den
  let whole (x : Rat) := (x * scale).num.toNat
  let wholeGaps := gaps.map whole
  let gap (i : Nat) := wholeGaps[i]!
  let flipGoal := leastFatalLoss own model.tie (whole lead)
  if 0 < scale ∧ whole lead = lead * scale ∧ ∀ i ∈ model.features, gap i = gaps[i]! * scale then
    some { gap, flipGoal, keepGoal := total gap model.features + 1 - flipGoal }
  else none

theorem survives_iff_whole {own tie : Class} {lead loss : Rat} {scale wholeLead wholeLoss : Nat}
    (positive : 0 < scale) (ofLead : wholeLead = lead * scale) (ofLoss : wholeLoss = loss * scale) :
    survives own tie lead loss ↔ wholeLoss < leastFatalLoss own tie wholeLead := by
  have positive := Rat.natCast_pos.mpr positive
  have less : loss < lead ↔ wholeLoss < wholeLead := by
    rw [← Rat.natCast_lt_natCast, ofLead, ofLoss, Rat.mul_lt_mul_right positive]
  have more : lead < loss ↔ wholeLead < wholeLoss := by
    rw [← Rat.natCast_lt_natCast, ofLead, ofLoss, Rat.mul_lt_mul_right positive]
  clear ofLead ofLoss
  grind [survives, leastFatalLoss]

variable {model : Model} {row worst : Point}

theorem describe_of_whole (inDomain : model.Has row) (isWorst : model.IsWorst row worst)
    {gap : Nat → Nat} {scale lead : Nat} (positive : 0 < scale) (ofLead : lead = model.lead row * scale)
    (ofGaps : ∀ i ∈ model.features, gap i = model.drop row (model.predict row) worst i * scale) :
    let flipGoal := leastFatalLoss (model.predict row) model.tie lead
    Units.Describe { gap, flipGoal, keepGoal := total gap model.features + 1 - flipGoal } model row := by
  have inUnits {set : List Nat} (isSet : set <+ model.features) :=
    survives_iff_whole (own := model.predict row) (tie := model.tie) positive ofLead
      (show total gap set = model.loss row worst set * scale by
        rw [total, sum_cast, Model.loss, ← sum_mul, map_congr_left fun i h => ofGaps i (isSet.subset h)])
  refine ⟨minimalSets_congr fun set isSet => ?_, minimalSets_congr fun set isSet => ?_⟩
  · have split := sum_split model.features (· ∈ set) gap
    rw [filter_mem_of_sublist isSet model.nodup_features] at split
    rw [sufficient_iff_gaps inDomain isWorst, Model.outside, inUnits filter_sublist]
    simp only [total, decide_not]
    omega
  · rw [allowsChange_iff_gaps inDomain isWorst isSet, inUnits isSet, Nat.not_lt]

theorem units_describe (inDomain : model.Has row) (isWorst : model.IsWorst row worst) {units : Units}
    (h : model.units? row worst = some units) : units.Describe model row := by
  simp only [Model.units?, Option.ite_none_right_eq_some, Option.some.injEq] at h
  obtain ⟨⟨positive, ofLead, ofGaps⟩, rfl⟩ := h
  refine describe_of_whole inDomain isWorst positive ofLead fun i isFeature => ?_
  rw [ofGaps i isFeature, getElem!_pos _ i (by simpa [Model.features] using isFeature)]
  simp

end Verified
