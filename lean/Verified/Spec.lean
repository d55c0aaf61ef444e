/-!
# The specification

The terms of `docs/verdicts.md`, for an additive model with two classes. Nothing is imported, and
every number is an exact rational.
-/
namespace Verified

/-! ## The domain -/

inductive Value | missing | label (text : String) | number (x : Rat)
  deriving DecidableEq, Inhabited

/-- The floats `m * 2 ^ e`, where `m` has at most `bits` bits and `least ≤ e ≤ greatest`. -/
structure FloatFormat where (bits : Nat) (least greatest : Int)
  deriving DecidableEq

def FloatFormat.Has (format : FloatFormat) (x : Rat) : Prop := ∃ m e : Int,
  x = m * 2 ^ e ∧ m.natAbs < 2 ^ format.bits ∧ format.least ≤ e ∧ e ≤ format.greatest

/-- Which numbers a feature can take: any, or only whole ones, or only floats, or both at once. -/
structure Grid where (integer : Bool) (float : Option FloatFormat)
  deriving DecidableEq

def Grid.Has (grid : Grid) (x : Rat) : Prop :=
  (grid.integer → ∃ n : Int, x = n) ∧ ∀ format ∈ grid.float, format.Has x

inductive End | unbounded | including (x : Rat) | excluding (x : Rat)
  deriving DecidableEq

def End.isBelow : End → Rat → Bool
  | unbounded, _ => true | including a, x => a ≤ x | excluding a, x => a < x
def End.isAbove : End → Rat → Bool
  | unbounded, _ => true | including b, x => x ≤ b | excluding b, x => x < b

/-- The term `weight * x + offset`, between two ends. A real feature is one piece, and a bin is a
piece whose weight is 0. -/
structure Piece where (lower upper : End) (weight offset : Rat)
  deriving DecidableEq

inductive Feature
  | categorical (weights : List (String × Rat)) (other missing : Option Rat)
  | numeric (grid : Grid) (pieces : List Piece) (special : List (Rat × Rat)) (missing : Option Rat)
  deriving DecidableEq, Inhabited

/-- What a value adds to the score, if the feature scores it. A special code wins over its piece. -/
def Feature.term? : Feature → Value → Option Rat
  | categorical _ _ missing, .missing | numeric _ _ _ missing, .missing => missing
  | categorical weights other _, .label text => (weights.lookup text).or other
  | numeric _ pieces special _, .number x =>
    let piece := pieces.find? fun piece => piece.lower.isBelow x && piece.upper.isAbove x
    (special.lookup x).or (piece.map fun piece => piece.weight * x + piece.offset)
  | _, _ => none

/-- A feature's domain: the values that it scores, and of numbers, those on its grid. -/
def Feature.Has : Feature → Value → Prop
  | feature@(numeric grid ..), value@(.number x) => (feature.term? value).isSome ∧ grid.Has x
  | feature, value => (feature.term? value).isSome

/-- A number beyond the bounds, unless it is a special code, extends the outer piece to itself. -/
def Feature.widenedTo : Feature → Value → Feature
  | feature@(numeric grid pieces special missing), .number x =>
    let down (p : Piece) := if p.lower.isBelow x then p else { p with lower := .including x }
    let up (p : Piece) := if p.upper.isAbove x then p else { p with upper := .including x }
    if (special.lookup x).isSome then feature
    else numeric grid ((pieces.modifyHead down).reverse.modifyHead up).reverse special missing
  | feature, _ => feature

/-! ## Score and prediction -/

inductive Class | negative | positive
  deriving DecidableEq

/-- Features are numbered from 0 to `width - 1`. -/
structure Model where (width : Nat) (feature : Nat → Feature) (bias : Rat) (tie : Class)

abbrev Point := Nat → Value

namespace Model
variable (model : Model) (row : Point)

def features : List Nat := List.range model.width

/-- The domain. Features range independently. -/
def Has (point : Point) : Prop := ∀ i ∈ model.features, (model.feature i).Has (point i)

def widenedTo : Model := { model with feature := fun i => (model.feature i).widenedTo (row i) }

def score (point : Point) : Rat :=
  model.bias + (model.features.map fun i => ((model.feature i).term? (point i)).getD 0).sum

def predict (point : Point) : Class :=
  if model.score point > 0 then .positive
  else if model.score point < 0 then .negative
  else model.tie

/-! ## Explanations -/

/-- With these features fixed, every point of the domain gets the row's prediction. -/
def Sufficient (fixed : List Nat) : Prop :=
  ∀ point, model.Has point → (∀ i ∈ fixed, point i = row i) →
    model.predict point = model.predict row

/-- With only these features released, some point of the domain gets another prediction. -/
def AllowsChange (released : List Nat) : Prop :=
  ∃ point, model.Has point ∧ (∀ i ∉ released, point i = row i) ∧
    model.predict point ≠ model.predict row

end Model

/-- Every subset once, with its members in the order that they have in the whole. -/
def subsets : List Nat → List (List Nat)
  | [] => [[]]
  | i :: rest => (subsets rest).map (i :: ·) ++ subsets rest

open Classical in
/-- The subsets of `whole` that have the property, while none of their own other subsets has it. -/
noncomputable def minimalSets (property : List Nat → Prop) (whole : List Nat) : List (List Nat) :=
  (subsets whole).filter fun set => property set ∧ ∀ part ∈ subsets set, property part → part = set

noncomputable section
variable (model : Model) (row : Point) (i : Nat)

def Model.axps := minimalSets (model.Sufficient row) model.features
def Model.cxps := minimalSets (model.AllowsChange row) model.features

def Model.axpsWith := (model.axps row).filter (i ∈ ·)

def Model.ffa : Rat := (model.axpsWith row i).length / (model.axps row).length
def Model.wffa : Rat :=
  ((model.axpsWith row i).map fun axp => 1 / (axp.length : Rat)).sum / (model.axps row).length

end
end Verified
