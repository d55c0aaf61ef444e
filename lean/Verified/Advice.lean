import Verified.Findings
import Verified.Terms
/-!
# Checking the conditions and the changes

These are what a reader acts on: the rule that keeps a decision, and the values that alter it.
-/
namespace Verified
open List

def checkConditions (name : Nat → String) (model : Model) (row : Point) (record : Record) : Check Unit := do
  need (record.axps.all (·.all fun i => (record.conditions i).isSome)) "conditions: one is absent"
  let wrong := model.features.find? fun i =>
    !(record.conditions i).all ((model.feature i).obeys record.prediction (row i))
  needNone wrong fun i => s!"conditions: that of {name i} does not hold"

def checkChanges (name : Nat → String) (model : Model) (row : Point) (cxps : List (List Nat)) :
    Option (Nat → Option Value) → Check Unit
  | none => .ok ()
  | some changes => do
    let target : Point := fun i => (changes i).getD (row i)
    let outside := model.features.find? fun i => !(model.feature i).has (target i)
    needNone outside fun i => s!"changes: that of {name i} is outside the domain"
    let own := model.predict row
    let lead := model.lead row
    let drops := (Array.range model.width).map (model.drop row own target)
    let futile := cxps.find? fun cxp => survives own model.tie lead (cxp.map (drops[·]!)).sum
    needNone futile fun cxp => s!"changes: those of {cxp.map name} do not change the prediction"

variable {name : Nat → String} {model : Model} {row worst : Point} {record : Record}

theorem checkConditions_sound (h : checkConditions name model row record = .ok ()) {axp : List Nat}
    (isListed : axp ∈ record.axps) (isAxp : axp ∈ model.axps row) {i : Nat} (isMember : i ∈ axp) :
    ∃ c ∈ record.conditions i, (model.feature i).obeys record.prediction (row i) c := by
  simp only [checkConditions, bind_ok, need_ok, needNone_ok, exists_unit, all_eq_true, find?_eq_none] at h
  obtain ⟨c, stated⟩ := Option.isSome_iff_exists.mp (h.1 axp isListed i isMember)
  exact ⟨c, stated, by simpa [stated] using h.2 i ((mem_minimalSets.mp isAxp).1.subset isMember)⟩

theorem rule_holds (inDomain : model.Has row) (isWorst : model.IsWorst row worst)
    {axp : List Nat} (isAxp : axp ∈ model.axps row) {conditions : Nat → Option Condition}
    (obeyed : ∀ i ∈ axp, ∃ c ∈ conditions i, (model.feature i).obeys (model.predict row) (row i) c)
    {point : Point} (isPoint : model.Has point)
    (meets : ∀ i ∈ axp, ∀ c ∈ conditions i, c.admits (point i)) :
    model.predict point = model.predict row := by
  obtain ⟨isSet, sufficient, -⟩ := mem_minimalSets.mp isAxp
  refine keeps_of_no_worse isWorst ((sufficient_iff_gaps inDomain isWorst axp).mp sufficient) isPoint ?_
  intro i isMember
  obtain ⟨c, stated, obeys⟩ := obeyed i isMember
  exact Feature.obeys_sound obeys (isPoint i (isSet.subset isMember)) (meets i isMember c stated)

theorem checkChanges_sound {cxps : List (List Nat)} {changes : Nat → Option Value}
    (inDomain : model.Has row) (h : checkChanges name model row cxps (some changes) = .ok ())
    {cxp : List Nat} (isListed : cxp ∈ cxps) (isSet : cxp <+ model.features) :
    model.Has (changed row changes cxp) ∧ model.predict (changed row changes cxp) ≠ model.predict row := by
  simp only [checkChanges, bind_ok, needNone_ok, exists_unit, find?_eq_none] at h
  obtain ⟨inside, flips⟩ := h
  refine ⟨fun i isFeature => ?_, ?_⟩
  · have := Feature.has_sound (by simpa using inside i isFeature)
    have := inDomain i isFeature
    grind [changed]
  · have asMix : changed row changes cxp = mix row (fun i => (changes i).getD (row i)) (· ∈ cxp) := by
      funext i
      simp [changed, mix]
    rw [Ne, asMix, keeps_iff_survives, loss_mix,
      filter_mem_of_sublist isSet model.nodup_features, Model.loss]
    have flips := flips cxp isListed
    rwa [map_congr_left fun i isMember => ?_] at flips
    simp [mem_range.mp (isSet.subset isMember)]

end Verified
