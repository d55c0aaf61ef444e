import Verified.Subsets
/-!
# A set suffices exactly when its gaps pass the threshold

A feature's *gap* is how much worse for the prediction its term can become. Features range
independently, so all those outside a set can be at their worst at once, and no point is worse than
that. `sufficient_iff_gaps` is the first of the three arguments that the checker rests on.
-/
namespace Verified

def Class.sign : Class → Rat
  | positive => 1
  | negative => -1

/-- A value's term, with the sign that makes more of it better for this class. -/
def Feature.merit (feature : Feature) (own : Class) (value : Value) : Rat :=
  (feature.term? value).getD 0 * own.sign

structure Feature.IsWorst (feature : Feature) (own : Class) (worst : Value) : Prop where
  inDomain : feature.Has worst
  least : ∀ value, feature.Has value → feature.merit own worst ≤ feature.merit own value

namespace Model
variable (model : Model) (row : Point)

/-- How far the score is from 0, on the side of the row's class. -/
def lead : Rat := model.score row * (model.predict row).sign

/-- How much worse for a class one feature's term is at a point. At a worst value, this is its gap. -/
def drop (own : Class) (point : Point) (i : Nat) : Rat :=
  (model.feature i).merit own (row i) - (model.feature i).merit own (point i)

def loss (point : Point) (set : List Nat) : Rat :=
  (set.map fun i => model.drop row (model.predict row) point i).sum

def outside (set : List Nat) : List Nat := model.features.filter (· ∉ set)

end Model

/-- The tie rule: whether a class keeps the prediction when its lead suffers a loss. -/
def survives (own tie : Class) (lead loss : Rat) : Bool :=
  if own = tie then lead ≥ loss else lead > loss

theorem survives_less {own tie : Class} {lead loss less : Rat} (h : survives own tie lead loss)
    (isLess : less ≤ loss) : survives own tie lead less := by
  grind [survives]

variable {model : Model} {row worst : Point}

theorem keeps_iff_survives (point : Point) :
    model.predict point = model.predict row ↔
      survives (model.predict row) model.tie (model.lead row) (model.loss row point model.features) := by
  have total : model.loss row point model.features =
      (model.score row - model.score point) * (model.predict row).sign := by
    simp only [Model.loss, Model.drop, Feature.merit, sum_sub, sum_mul, Model.score]
    grind
  rw [total, Model.lead]
  generalize model.predict row = own
  cases own <;> cases tie : model.tie <;> simp only [Class.sign] <;> grind [survives, Model.predict]

/-- The row, with the features that are picked at their values in another point. -/
def mix (row other : Point) (picked : Nat → Bool) : Point :=
  fun i => if picked i then other i else row i

theorem loss_mix (other : Point) (picked : Nat → Bool) :
    model.loss row (mix row other picked) model.features =
      model.loss row other (model.features.filter picked) := by
  simp only [Model.loss, Model.drop, sum_filter, mix]
  congr 2
  grind

/-- `worst` gives each feature a value that is worst for the row's class. -/
def Model.IsWorst (model : Model) (row worst : Point) : Prop :=
  ∀ i ∈ model.features, (model.feature i).IsWorst (model.predict row) (worst i)

/-- A point that is no worse than the row inside a set loses at most the gaps outside it. -/
theorem keeps_of_no_worse (isWorst : model.IsWorst row worst) {set : List Nat} {point : Point}
    (passes : survives (model.predict row) model.tie (model.lead row)
      (model.loss row worst (model.outside set)))
    (inDomain : model.Has point)
    (noWorse : ∀ i ∈ set, (model.feature i).merit (model.predict row) (row i) ≤
      (model.feature i).merit (model.predict row) (point i)) :
    model.predict point = model.predict row := by
  refine (keeps_iff_survives point).mpr (survives_less passes ?_)
  simp only [Model.loss, Model.drop, Model.outside, sum_filter]
  refine sum_le_sum fun i isFeature => ?_
  have := (isWorst i isFeature).least _ (inDomain i isFeature)
  have := noWorse i
  grind

theorem mix_inDomain (inDomain : model.Has row) (isWorst : model.IsWorst row worst)
    (picked : Nat → Bool) : model.Has (mix row worst picked) := by
  intro i isFeature
  have := (isWorst i isFeature).inDomain
  have := inDomain i isFeature
  grind [mix]

/-- **A set is sufficient exactly if the lead survives the gaps of the features outside it.** -/
theorem sufficient_iff_gaps (inDomain : model.Has row) (isWorst : model.IsWorst row worst)
    (set : List Nat) :
    model.Sufficient row set ↔ survives (model.predict row) model.tie (model.lead row)
      (model.loss row worst (model.outside set)) := by
  constructor
  · intro sufficient
    have keeps := sufficient _ (mix_inDomain inDomain isWorst (· ∉ set)) (by grind [mix])
    rwa [keeps_iff_survives, loss_mix] at keeps
  · intro passes point isPoint agrees
    exact keeps_of_no_worse isWorst passes isPoint (by grind)

/-- Releasing a set allows another class exactly if the lead does not survive its gaps. -/
theorem allowsChange_iff_gaps (inDomain : model.Has row) (isWorst : model.IsWorst row worst)
    {set : List Nat} (isSet : set.Sublist model.features) :
    model.AllowsChange row set ↔
      ¬ survives (model.predict row) model.tie (model.lead row) (model.loss row worst set) := by
  have members := filter_mem_of_sublist isSet model.nodup_features
  constructor
  · rintro ⟨point, isPoint, agrees, differs⟩ passes
    have : model.outside (model.outside set) = model.features.filter (· ∈ set) :=
      List.filter_congr (by grind [Model.outside])
    refine differs (keeps_of_no_worse (set := model.outside set) isWorst ?_ isPoint ?_)
    · rwa [this, members]
    · grind [Model.outside]
  · intro fails
    refine ⟨_, mix_inDomain inDomain isWorst (· ∈ set), by grind [mix], ?_⟩
    rwa [Ne, keeps_iff_survives, loss_mix, members]

end Verified
