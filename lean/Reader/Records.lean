import Reader.Conditions
import Reader.ModelFile
/-!
# Reading a result into the specification's `Record`

Names become the features' numbers, and each set is put in ascending order.
-/
namespace Reader
open Lean (Json)
open Verified

variable (file : ModelFile) {α : Type}

def readSet (json : Json) : Check (List Nat) := do
  return (← listOf (text · >>= placeIn file.places) json).mergeSort

/-- An object whose keys are names of features, as an array with a place for each feature. -/
def byFeature (read : Column → Json → Check α) (json : Json) : Check (Array (Option α)) := do
  let mut found := Array.replicate file.columns.size none
  for (name, value) in ← entriesOf anything json do
    let i ← placeIn file.places name
    found := found.set! i (some (← read file.columns[i]! value))
  return found

def forEveryFeature (read : Json → Check α) (json : Json) : Check (Array α) := do
  (← byFeature file (fun _ => read) json).mapM (needSome · "a feature is absent" .false)

def readClass (json : Json) : Check Class := do
  let classes := [(file.negative, Class.negative), (file.positive, .positive)]
  needSome (classes.lookup (← text json)) "it is no class of the model" .false

def readCount (json : Json) : Check Nat := do
  let written ← text json
  let count := (← exact written).num.toNat
  need (written = toString count) "it is not plain digits"
  return count

def readShare (json : Json) : Check Rat := do
  let written ← text json
  let share ← exact written
  need (written = s!"{share.num}/{share.den}") "it is not p/q in lowest terms"
  return share

/-- The exact shares, which the theorem is about. The floats must be these, rounded. -/
def readShares (result : Json) (key : String) : Check (Array Rat) := do
  let shares ← field result s!"{key}_exact" (forEveryFeature file readShare)
  let floats ← field result key (forEveryFeature file (jsonNumber · >>= roundTo float64))
  need (floats = (← shares.mapM (roundTo float64))) s!"{key}: it is not {key}_exact, rounded"
  return shares

def readAttribution (result : Json) : Check Attribution := do
  let ffa ← readShares file result "ffa"
  let wffa ← readShares file result "wffa"
  need (← field result "undecided" (readSet file)).isEmpty "undecided: it is not empty"
  return {
    count := ← field result "count" readCount
    ffa := (ffa[·]!)
    wffa := (wffa[·]!)
    necessary := ← field result "necessary" (readSet file)
    irrelevant := ← field result "irrelevant" (readSet file) }

/-- A count that has neither a complete list nor the key `counted` was never certified, and is left. -/
def readRecord (result : Json) (isCounted : Bool) : Check Record := do
  let complete ← field result "complete" truth
  let hasAttribution := (← field result "exact" truth) && (complete || isCounted)
  let readCondition (column : Column) (json : Json) := text json >>= column.condition
  let conditions ← field result "conditions" (byFeature file readCondition)
  let changes ← field result "changes" (byFeature file Column.value)
  return {
    prediction := ← field result "prediction" (readClass file)
    axps := ← field result "axps" (listOf (readSet file))
    cxps := ← field result "cxps" (listOf (readSet file))
    complete
    attribution := ← if hasAttribution then some <$> readAttribution file result else pure none
    conditions := (conditions[·]!)
    changes := if changes.any (·.isSome) then some (changes[·]!) else none }

end Reader
