import Std.Data.HashMap
import Reader.Labels
import Verified.Worst
/-!
# Reading one feature of a model file, and its cells

This is where `docs/model-file.md` becomes the specification's `Feature`, so it is trusted.
-/
namespace Reader
open Lean (Json)
open Verified

/-- A feature, with what is needed to read its cells. -/
structure Column where
  name : String
  feature : Feature
  spellings : List Spelling := []
  deriving Inhabited

def readGrid (spec : Json) (usualInputs : String) : Check Grid := do
  let inputs ← fieldOr spec "inputs" text usualInputs
  let formats := [("decimal", none), ("float64", some float64), ("float32", some float32)]
  let float ← needSome (formats.lookup inputs) s!"inputs: {inputs} is unknown" .malformed
  return { integer := ← fieldOr spec "integer" truth false, float }

def readLine (spec : Json) (offset : Rat) : Check Piece := do
  let lower ← field spec "lower" number
  let upper ← field spec "upper" number
  let weight ← field spec "weight" number
  return { lower := .including lower, upper := .including upper, weight, offset }

def readPiece (spec : Json) : Check Piece := do
  onlyKeys spec ["lower", "upper", "weight", "offset"] .malformed
  readLine spec (← field spec "offset" number)

/-- The outer bins are unbounded. If bins are closed on the left, an edge is in the bin above it. -/
def readBins (spec : Json) : Check (List Piece) := do
  let edges ← field spec "edges" (listOf number)
  let weights ← field spec "weights" (listOf number)
  need (weights.length = edges.length + 1) "a bin needs one weight" .malformed
  let (lowers, uppers) ← match ← fieldOr spec "closed" text "left" with
    | "left" => pure (edges.map End.including, edges.map End.excluding)
    | "right" => pure (edges.map End.excluding, edges.map End.including)
    | other => malformed s!"closed: {other} is unknown"
  let ends := (.unbounded :: lowers).zip (uppers ++ [.unbounded])
  return ends.zipWith (fun (lower, upper) offset => { lower, upper, weight := 0, offset }) weights

def readCodes (spec : Json) : Check (List (Rat × Rat)) := do
  let stated ← fieldOr spec "special" (entriesOf number) []
  let special ← stated.mapM fun (code, term) => (·, term) <$> exact code
  need (special.map (·.1)).Nodup "special: a code is repeated" .malformed
  return special

/-- The theorem needs none of this, but a model that breaks it is no model file. -/
def isWellFormed (grid : Grid) (pieces : List Piece) (codes bounds : List Rat) : Bool :=
  let hasValue (piece : Piece) := !(piece.candidates grid codes).isEmpty
  let areApart (left right : Piece) := Piece.isEmpty { left with lower := right.lower }
  !pieces.isEmpty && pieces.all hasValue && (pieces.zipWith areApart pieces.tail).all id &&
    (bounds ++ codes).all grid.has && bounds.all (· ∉ codes)

def readNumeric (spec : Json) (kind usualInputs : String) : Check Feature := do
  let (ownKeys, pieces) ← match kind with
    | "real" => (["weight", "lower", "upper"], [·]) <$> readLine spec 0
    | "binned" => (["edges", "weights", "closed"], ·) <$> readBins spec
    | "piecewise" => (["pieces"], ·) <$> field spec "pieces" (listOf readPiece)
    | "curved" => outOfScope "curved terms"
    | "text" => outOfScope "text"
    | other => malformed s!"kind: {other} is unknown"
  onlyKeys spec (["name", "kind", "missing", "special", "inputs", "integer"] ++ ownKeys) .malformed
  let grid ← readGrid spec usualInputs
  let special ← readCodes spec
  let ends := pieces.flatMap fun piece => [piece.lower, piece.upper]
  let bounds := if kind = "binned" then [] else ends.filterMap (·.at?)
  need (isWellFormed grid pieces (special.map (·.1)) bounds) "a bad bound or code" .malformed
  return .numeric grid pieces special (← field? spec "missing" number)

def readColumn (usualInputs : String) (spec : Json) : Check Column := do
  let name ← field spec "name" text
  under name do
    let kind ← field spec "kind" text
    if kind ≠ "categorical" then return { name, feature := ← readNumeric spec kind usualInputs }
    onlyKeys spec ["name", "kind", "missing", "weights", "other", "types", "columns"] .malformed
    let weights ← field spec "weights" (entriesOf number)
    let types := Std.HashMap.ofList (← fieldOr spec "types" (entriesOf text) [])
    discard (field? spec "columns" (entriesOf text))
    return {
      name
      feature := .categorical weights (← field? spec "other" number) (← field? spec "missing" number)
      spellings := weights.map fun (label, _) => .ofListed label (types.getD label "str") }

/-- A cell as a bundle stores it: null, a label, or a number as text. -/
def Column.value (column : Column) (cell : Json) : Check Value := under column.name do
  let some written ← orNull text cell | return .missing
  match column.feature with
  | .categorical weights other _ =>
    if other.isSome && (weights.lookup written).isNone then checkUnlisted column.spellings written
    return .label written
  | .numeric grid .. =>
    let x ← rounded grid written
    need (!grid.integer || x.den = 1) "not whole" .malformed
    return .number x

end Reader
