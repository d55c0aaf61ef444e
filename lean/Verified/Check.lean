import Verified.Advice
import Verified.Listed
import Verified.Recount
import Verified.Units
import Verified.Worst
/-!
# The checker of one row, and the main theorem

`check_sound` holds for every `Help`. So nothing in it is trusted: not the bundle's certificate, nor
the sorting, nor the search for a graph, nor the names in messages.
-/
namespace Verified
open List

structure Help where
  name : Nat → String := toString
  known : Array Studied := #[]
  tree : Tree := .leaf
  /-- The features in descending order of gap. -/
  sort : Units → List Nat
  findGraph : Units → List Nat → Check Graph

def checkAttribution (help : Help) (model : Model) (record : Record) (units : Units)
    (order : List Nat) : Option Attribution → Check Unit
  | none => .ok ()
  | some stated =>
    let compare (tally : Tally) :=
      needNone (stated.wrongKey tally model.features) fun key =>
        s!"{key}: a recount of the {tally.count} AXps differs"
    if record.complete then compare (.ofList model.width record.axps)
    else do
      let graph ← help.findGraph units order
      need (graph.isValid units.gap units.keepGoal model.width) "the graph is not valid" .unconfirmed
      compare (recount units.gap units.keepGoal model.width graph)

/-- The attribution comes last, since a recount that is too large must hide no false claim. -/
def checkWithin (help : Help) (model : Model) (row : Point) (record : Record) : Check Unit := do
  let outside := model.features.find? fun i => !(model.feature i).has (row i)
  needNone outside fun i => s!"{help.name i}: the cell is outside the domain"
  need (record.prediction = model.predict row) "prediction: it is another class"
  let worst ← needSome (model.worst? help.known record.prediction) "a term has no worst value" .unconfirmed
  let units ← needSome (model.units? row (asPoint worst)) "the gaps have no common unit" .unconfirmed
  let order := help.sort units
  let descending := order.map units.gap
  checkListed help.name "axps" units.gap units.keepGoal model.features descending record.axps
  checkListed help.name "cxps" units.gap units.flipGoal model.features descending record.cxps
  checkChanges help.name model row record.cxps record.changes
  checkConditions help.name model row record
  need (!record.complete || help.tree.proves record.axps record.cxps)
    "complete: the certificate does not prove it"
  checkAttribution help model record units order record.attribution

def check (help : Help) (model : Model) (row : Point) (record : Record) : Check Unit :=
  checkWithin help (model.widenedTo row) row record

variable {help : Help} {model : Model} {row : Point} {record : Record}

theorem lists_are_all {tree : Tree} (axps : ListsSome record.axps (model.axps row))
    (cxps : ListsSome record.cxps (model.cxps row)) (proves : tree.proves record.axps record.cxps) :
    record.axps ~ model.axps row ∧ record.cxps ~ model.cxps row :=
  have ⟨allAxps, allCxps⟩ := tree_complete proves axps.each cxps.each
  ⟨(perm_ext_iff_of_nodup axps.once (nodup_minimalSets _ model.nodup_features)).mpr allAxps,
    (perm_ext_iff_of_nodup cxps.once (nodup_minimalSets _ model.nodup_features)).mpr allCxps⟩

theorem checkAttribution_sound {units : Units} {order : List Nat} {stated : Attribution}
    (describe : units.Describe model row)
    (complete : record.complete → record.axps ~ model.axps row)
    (h : checkAttribution help model record units order (some stated) = .ok ()) :
    stated.IsTrue model row := by
  simp only [checkAttribution] at h
  split at h
  · have same := complete ‹_›
    refine Attribution.isTrue_of_tally (Tally.ofList_isOf same fun set isListed => ?_) (needNone_ok.mp h)
    exact (mem_minimalSets.mp (same.subset isListed)).1.nodup model.nodup_features
  · simp only [bind_ok, need_ok, needNone_ok, exists_unit] at h
    obtain ⟨graph, -, valid, agrees⟩ := h
    exact Attribution.isTrue_of_tally (describe.axps ▸ recount_isOf valid) agrees

theorem checkWithin_sound (h : checkWithin help model row record = .ok ()) : record.IsTrue model row := by
  simp only [checkWithin, bind_ok, need_ok, needSome_ok, needNone_ok, exists_unit, find?_eq_none,
    decide_eq_true_eq] at h
  obtain ⟨inside, prediction, worst, ofWorst, units, ofUnits, axps, cxps, changes, conditions, tree,
    attribution⟩ := h
  have inDomain : model.Has row := fun i isFeature => Feature.has_sound (by simpa using inside i isFeature)
  have isWorst := Model.worst?_sound (prediction ▸ ofWorst)
  have describe := units_describe inDomain isWorst ofUnits
  have axps := describe.axps ▸ checkListed_sound axps
  have cxps := describe.cxps ▸ checkListed_sound cxps
  have complete (isComplete : record.complete) :=
    lists_are_all (tree := help.tree) axps cxps (by simpa [isComplete] using tree)
  have obeyed (axp) (isListed : axp ∈ record.axps) (i) (isMember : i ∈ axp) :=
    prediction ▸ checkConditions_sound conditions isListed (axps.each axp isListed) isMember
  exact {
    inDomain, prediction, axps, cxps, complete
    attribution := fun stated isStated =>
      checkAttribution_sound describe (fun h => (complete h).1) (isStated ▸ attribution)
    rowMeetsRules := fun axp isListed i isMember => by
      obtain ⟨c, stated, obeys⟩ := obeyed axp isListed i isMember
      exact ⟨c, stated, (Bool.and_eq_true_iff.mp obeys).1⟩
    rules := fun axp isListed _ isPoint meets =>
      rule_holds inDomain isWorst (axps.each axp isListed) (obeyed axp isListed) isPoint meets
    changes := fun _ isStated cxp isListed =>
      checkChanges_sound inDomain (isStated ▸ changes) isListed
        (mem_minimalSets.mp (cxps.each cxp isListed)).1
  }

/-- **If the checker accepts a row, then its record is true of the model, widened to that row.** -/
theorem check_sound (h : check help model row record = .ok ()) : record.IsTrue (model.widenedTo row) row :=
  checkWithin_sound h

end Verified
