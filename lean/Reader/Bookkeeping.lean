import Reader.Options
import Reader.Records
/-!
# The keys of a row that no theorem is about

Its id, its verdict, its obligations, and the bounds and warnings that it must show. These checks only
add ways to fail. The one that matters to the theorem is that a `certified` record has an attribution,
so that acceptance always covers the count, the FFA and the WFFA.
-/
namespace Reader
open Lean (Json)
open Verified

/-- One row's line in each of the three files. -/
structure Entry where
  row : Json
  result : Json
  certificate : Json

def isCounted (version : Nat) (entry : Entry) : Check Bool := do
  if version < 3 || !hasKey entry.result "counted" then return false
  need ((← field entry.result "counted" anything) matches .bool true) "counted: it is true or absent"
  for key in ["order", "tree"] do
    need (← field entry.certificate key anything).isNull "counted: the certificate is that of a list"
  return true

def checkVerdict (result : Json) (record : Record) (counted : Bool) : Check Unit := do
  let obligations ← field result "obligations" <| listOf fun obligation =>
    return (← field obligation "claim" text, ← field obligation "status" text)
  let confirmed := (obligations.filter (·.2 = "confirmed")).map (·.1)
  need (record.complete || "complete" ∉ confirmed)
    "obligations: complete is confirmed, and the lists are not"
  if counted then
    need (!record.complete && record.attribution.isSome) "counted: it is complete, or it is not exact"
    need (record.axps.length = 1 && record.cxps.length ≤ 1)
      "counted: more than a smallest AXp and CXp are listed"
  let verdict ← field result "verdict" text
  need (verdict = "certified") s!"verdict: {verdict}" .unconfirmed
  let required := ["prediction", "axp-sufficient", "axp-minimal"] ++
    if counted then ["axp-smallest", "ffa"] else ["complete"]
  need (record.attribution.isSome && confirmed.length = obligations.length && required.all (· ∈ confirmed))
    "verdict: certified, with work undone"

def outerBounds : Feature → List Value
  | .numeric _ pieces .. =>
    [pieces.head?.bind (·.lower.at?), pieces.getLast?.bind (·.upper.at?)].filterMap (·.map .number)
  | .categorical .. => []

def movesSuspected (file : ModelFile) (record : Record) (columns : List String) : Bool :=
  1 < columns.eraseDups.length && record.cxps.any (·.any (file.name · ∈ columns))

def checkBoundsAndWarnings (file : ModelFile) (options : Options) (row : Point) (result : Json)
    (record : Record) : Check Unit := do
  let widened := file.columns.mapIdx fun i column =>
    let domain := column.feature.widenedTo (row i)
    if domain = column.feature then none else some (outerBounds domain)
  let stated ← fieldOr result "bounds" (byFeature file (listOf ·.value)) (.replicate file.columns.size none)
  need (stated = widened) "bounds: wrong"
  let isWithin := widened.all (·.isNone)
  need (isWithin || !options.strictDomain) "options: strict_domain, and the row is beyond the bounds"
  if (← field result "warnings" (listOf text)).isEmpty then
    need isWithin "warnings: none, though the row is beyond the bounds"
    need (file.roundingError ≤ (file.model.score row).abs)
      "warnings: none, though the score is within the rounding error"
    need (!file.suspected.any (movesSuspected file record))
      "warnings: none, though a change moves a suspected column"

def checkQuestion (file : ModelFile) (options : Options) (entry : Entry) (record : Record) :
    Check Unit := do
  need ((← field? entry.row "id" text) = (← field? entry.result "id" text)) "id: it is not the row's"
  let number ← field entry.row "row" natural
  need (options.selection.any (·.has number)) "options: the selection leaves this row out"
  need ((← field? entry.result "versus" text) = options.versus) "options: versus is not the record's"
  let rival ← field? entry.result "versus" (readClass file)
  need (rival ≠ some record.prediction) "versus: not another class"

def resultKeys : List String :=
  ["row", "id", "prediction", "bounds", "conditions", "verdict", "warnings", "obligations", "axps", "cxps",
    "complete", "changes", "count", "exact", "method", "ffa", "wffa", "ffa_exact", "wffa_exact",
    "necessary", "irrelevant", "undecided", "versus"]

def checkNothingIsLeft (entry : Entry) (counted : Bool) : Check Unit := do
  if hasKey entry.result "explanation" then outOfScope "its probabilistic explanation"
  if hasKey entry.result "no_flip" then outOfScope "its no_flip"
  onlyKeys entry.result (resultKeys ++ if counted then ["counted"] else []) .unconfirmed
  onlyKeys entry.row ["row", "id", "cells"] .unconfirmed
  onlyKeys entry.certificate ["row", "order", "tree"] .unconfirmed
  for obligation in ← field entry.result "obligations" (listOf anything) do
    onlyKeys obligation ["claim", "status", "oracle", "detail"] .unconfirmed

end Reader
