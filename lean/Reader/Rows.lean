import Reader.Bookkeeping
import Reader.Certificates
import Verified.Check
import Verified.GraphSearch
/-!
# One row, from its three lines to the proved checker

This is the only place where `Verified.check` is called.
-/
namespace Reader
open Verified

/-- What all the rows of a bundle share. -/
structure Setting where
  version : Nat
  file : ModelFile
  options : Options
  effort : Nat

structure Outcome where
  /-- `check` accepted a record that has an attribution, whatever else was found. -/
  isProved : Bool
  findings : List Finding

def findingOf : Check Unit → Option Finding
  | .ok () => none
  | .error finding => some finding

def readAndCheck (setting : Setting) (entry : Entry) : Check Outcome := do
  let ⟨version, file, options, effort⟩ := setting
  if let some error ← field? entry.row "error" text then malformed s!"error: {error}"
  let values ← file.readRow entry.row
  let row : Point := (values[·]!)
  let counted ← isCounted version entry
  let record ← readRecord file entry.result counted
  let tree ← if record.complete then readTree file.model.width entry.certificate else pure .leaf
  let help : Help := {
    name := file.name
    known := file.studied
    tree
    sort := sortByGap file.model.width
    findGraph := findGraph effort }
  let claims := check help file.model row record
  let checks := [
    claims,
    checkVerdict entry.result record counted,
    checkBoundsAndWarnings file options row entry.result record,
    checkQuestion file options entry record,
    checkNothingIsLeft entry counted]
  return { isProved := claims.isOk && record.attribution.isSome, findings := checks.filterMap findingOf }

def checkRow (setting : Setting) (entry : Entry) : Outcome :=
  match readAndCheck setting entry with
  | .ok outcome => outcome
  | .error finding => { isProved := false, findings := [finding] }

end Reader
