import Verified.Spec
/-!
# What a record claims

The second half of the specification: the keys of a `certify` record, and when they are all true.
`docs/bundle-format.md` says the same in prose.
-/
namespace Verified

/-- One part of a rule: `x is missing`, `x = own`, or `1 <= x < 5 (not 2)`. -/
inductive Condition
  | equals (value : Value)
  | within (lower upper : End) (barred : List Rat)

def Condition.admits : Condition → Value → Bool
  | equals wanted, value => value = wanted
  | within lower upper barred, .number x => lower.isBelow x && upper.isAbove x && !barred.contains x
  | within .., _ => false

structure Attribution where
  count : Nat
  ffa : Nat → Rat
  wffa : Nat → Rat
  necessary : List Nat
  irrelevant : List Nat

/-- Each set of features ascends. A record that is not exact has no `attribution`. -/
structure Record where
  prediction : Class
  axps : List (List Nat)
  cxps : List (List Nat)
  complete : Bool
  attribution : Option Attribution
  conditions : Nat → Option Condition
  changes : Option (Nat → Option Value)

/-- `listed` has some of `all`, none twice, and starts with a smallest of `all` if there is any. -/
structure ListsSome (listed all : List (List Nat)) : Prop where
  each : ∀ set ∈ listed, set ∈ all
  once : listed.Nodup
  smallest : ∀ set ∈ all, ∃ first ∈ listed.head?, first.length ≤ set.length

structure Attribution.IsTrue (stated : Attribution) (model : Model) (row : Point) : Prop where
  count : stated.count = (model.axps row).length
  ffa : ∀ i ∈ model.features, stated.ffa i = model.ffa row i
  wffa : ∀ i ∈ model.features, stated.wffa i = model.wffa row i
  necessary : stated.necessary = model.features.filter (model.ffa row · = 1)
  irrelevant : stated.irrelevant = model.features.filter (model.ffa row · = 0)

/-- The row, with the stated changes to these features. -/
def changed (row : Point) (changes : Nat → Option Value) (set : List Nat) : Point :=
  fun i => if i ∈ set then (changes i).getD (row i) else row i

structure Record.IsTrue (record : Record) (model : Model) (row : Point) : Prop where
  inDomain : model.Has row
  prediction : record.prediction = model.predict row
  axps : ListsSome record.axps (model.axps row)
  cxps : ListsSome record.cxps (model.cxps row)
  /-- The lists are all the AXps and all the CXps, in some order. -/
  complete : record.complete → record.axps.Perm (model.axps row) ∧ record.cxps.Perm (model.cxps row)
  attribution : ∀ stated ∈ record.attribution, stated.IsTrue model row
  rowMeetsRules : ∀ axp ∈ record.axps, ∀ i ∈ axp, ∃ c ∈ record.conditions i, c.admits (row i)
  /-- Every point of the domain that meets the conditions of an AXp gets the row's class. -/
  rules : ∀ axp ∈ record.axps, ∀ point, model.Has point →
    (∀ i ∈ axp, ∀ c ∈ record.conditions i, c.admits (point i)) → model.predict point = model.predict row
  /-- The changes to the features of a CXp give a point of the domain that has the other class. -/
  changes : ∀ changes ∈ record.changes, ∀ cxp ∈ record.cxps,
    model.Has (changed row changes cxp) ∧ model.predict (changed row changes cxp) ≠ model.predict row

end Verified
