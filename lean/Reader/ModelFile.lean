import Reader.Columns
/-!
# Reading a model file

Whatever the specification cannot express is named as out of scope, and no key is passed over unless
it only says how a table is read.
-/
namespace Reader
open Lean (Json)
open Verified

/-- The least and the greatest number at which the model is known to be the estimator. -/
structure Limit where
  feature : Nat
  least : Option Rat
  greatest : Option Rat

def Limit.allows (limit : Limit) : Feature → Value → Bool
  | .numeric _ _ special _, .number x =>
    (special.lookup x).isSome || limit.least.all (· ≤ x) && limit.greatest.all (x ≤ ·)
  | _, _ => true

structure ModelFile where
  version : Nat
  negative : String
  positive : String
  columns : Array Column
  places : Std.HashMap String Nat
  model : Model
  studied : Array Studied
  roundingError : Rat
  limits : List Limit
  /-- The columns of each dependence that an import suspected. -/
  suspected : List (List String)

def placeIn (places : Std.HashMap String Nat) (name : String) : Check Nat :=
  needSome places[name]? s!"{name} is no feature" .malformed

def ModelFile.name (file : ModelFile) (i : Nat) : String := file.columns[i]!.name

def checkIsAdditive (spec : Json) : Check Unit := do
  if hasKey spec "trees" then outOfScope "trees"
  for (key, what) in [("joint", "joint terms"), ("exclude", "exclusions"), ("links", "linked columns")] do
    unless (← fieldOr spec key (listOf anything) []).isEmpty do outOfScope what
  unless (← fieldOr spec "derived" (entriesOf anything) []).isEmpty do outOfScope "derived columns"

def readVersion (spec : Json) (bundleVersion : Nat) : Check Nat := do
  let stated ← field spec "version" number
  let version := stated.num.toNat
  let isKnown := (← field spec "format" text) = "xlcverify-model" && stated = version
  need (isKnown && 1 ≤ version && version ≤ bundleVersion) "not a model of this version" .malformed
  let always :=
    ["format", "version", "classes", "bias", "features", "tie", "inputs", "columns", "rounding_error"]
  let fromTwo := if 2 ≤ version then ["trees"] else []
  let fromThree :=
    if 3 ≤ version then ["reading", "joint", "exclude", "links", "derived", "suspected"] else []
  onlyKeys spec (always ++ fromTwo ++ fromThree) .malformed
  return version

def readLimits (places : Std.HashMap String Nat) (reading : Json) : Check (List Limit) := do
  (← fieldOr reading "limits" (entriesOf (listOf (orNull number))) []).mapM fun
    | (name, [least, greatest]) => return { feature := ← placeIn places name, least, greatest }
    | _ => malformed "limits: a feature has two"

def readSuspected (spec : Json) : Check (List String) := do
  onlyKeys spec ["columns", "finding", "option"] .malformed
  field spec "columns" (listOf text)

def readModelFile (spec : Json) (bundleVersion : Nat) : Check ModelFile := do
  let version ← readVersion spec bundleVersion
  checkIsAdditive spec
  let (negative, positive) ← match ← field spec "classes" (listOf text) with
    | [negative, positive] => pure (negative, positive)
    | [] | [_] => malformed "classes: there must be two or more"
    | _ => outOfScope "several classes"
  need (negative ≠ positive) "classes: one is repeated" .malformed
  let tie : Class ← match ← fieldOr spec "tie" text "negative" with
    | "negative" => pure .negative
    | "positive" => pure .positive
    | other => malformed s!"tie: {other} is unknown"

  discard (field? spec "columns" (listOf text))
  let usualInputs ← fieldOr spec "inputs" text "decimal"
  let columns := (← field spec "features" (listOf (readColumn usualInputs))).toArray
  let places := Std.HashMap.ofArray (columns.mapIdx fun i column => (column.name, i))
  need (places.size = columns.size) "features: a name is repeated" .malformed
  let bias ← field spec "bias" number
  return {
    version, negative, positive, columns, places
    model := { width := columns.size, feature := (columns[·]!.feature), bias, tie }
    studied := columns.map (·.feature.studied)
    roundingError := ← fieldOr spec "rounding_error" number 0
    limits := ← fieldOr spec "reading" (readLimits places) []
    suspected := ← fieldOr spec "suspected" (listOf readSuspected) [] }

def ModelFile.readRow (file : ModelFile) (line : Json) : Check (Array Value) := do
  let cells := (← field line "cells" (listOf anything)).toArray
  need (cells.size = file.columns.size) "cells: not one a feature" .malformed
  let values ← (file.columns.zip cells).mapM fun (column, cell) => column.value cell
  for limit in file.limits do
    let column := file.columns[limit.feature]!
    need (limit.allows column.feature values[limit.feature]!)
      s!"{column.name}: the row is beyond the model's limits"
  return values

end Reader
