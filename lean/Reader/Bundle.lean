import Reader.Files
import Reader.Log
import Reader.Rows
/-!
# A whole bundle

The rows must be as many as the manifest says, in ascending order, and the same in all three files.
-/
namespace Reader
open Lean (Json)
open Verified

def lineFiles : Array String := #["rows.jsonl", "results.jsonl", "certificates.jsonl"]

def manifestKeys : List String :=
  ["format", "version", "rows", "files", "versions", "names", "options", "report_version"]

structure Totals where
  rows : Nat := 0
  proved : Nat := 0
  hasCounted : Bool := false

def readBundleVersion (manifest : Json) : Check Nat := do
  let version ← field manifest "version" natural
  let isKnown := (← field manifest "format" text) = "xlcverify-bundle" && 1 ≤ version && version ≤ 3
  need isKnown "not a known bundle" .malformed
  if hasKey manifest "properties" then outOfScope "properties of the whole model"
  return version

/-- The three files' lines of this number, and what is left of the files. None once all have ended. -/
def nextEntry (files : Array Lines) (lineNumber : Nat) : Run (Option (Entry × Array Lines)) := do
  let enterLine (name : String) := enter s!"{name}, line {lineNumber}"
  let read ← (lineFiles.zip files).mapM fun (name, file) => do
    enterLine name
    file.next
  let (lines, rests) := read.unzip
  if lines.all (·.isEmpty) then return none
  let records ← (lineFiles.zip lines).mapM fun (name, line) => do
    enterLine name
    parseLine line
  return some ({ row := records[0]!, result := records[1]!, certificate := records[2]! }, rests)

/-- The three lines must agree on it, and on whether the row is an error. -/
def Entry.rowNumber (entry : Entry) : Check Nat := do
  let head (line : Json) : Check (Nat × Bool) := return (← field line "row" natural, hasKey line "error")
  let ofRow ← head entry.row
  let ofOthers ← [entry.result, entry.certificate].mapM head
  need (ofOthers.all (· = ofRow)) "files disagree"
  return ofRow.1

def Totals.add (totals : Totals) (entry : Entry) (outcome : Outcome) : Totals where
  rows := totals.rows + 1
  proved := totals.proved + outcome.isProved.toNat
  hasCounted := totals.hasCounted || hasKey entry.result "counted"

def checkRows (folder : System.FilePath) (setting : Setting) : Run Totals := do
  let mut files ← lineFiles.mapM fun name => do
    enter name
    Lines.open (folder / name)
  let mut totals : Totals := {}
  let mut previous := 0
  repeat
    let some (entry, rests) ← nextEntry files (totals.rows + 1) | break
    files := rests
    let number ← entry.rowNumber
    enter s!"row {number}"
    need (previous < number) "the row numbers do not ascend" .malformed
    previous := number
    let outcome := checkRow setting entry
    if let some gravest := outcome.findings.minOn? (exitCode ·.severity) then report gravest
    totals := totals.add entry outcome
  return totals

def checkManifest (manifest : Json) (setting : Setting) (totals : Totals) : Check Unit := do
  let stated ← field manifest "rows" natural
  need (stated = totals.rows && 0 < stated)
    s!"rows: it says {stated}, and the files have {totals.rows}" .malformed
  let files := (← field manifest "files" (entriesOf text)).map (·.1)
  need ((lineFiles.push "model.json").all (· ∈ files)) "a file is not listed" .malformed
  let hasProofs := files.any (·.startsWith "proofs/")
  need (setting.options.exportsProofs || !hasProofs) "options: no proofs were asked for"
  need (hasProofs || !setting.options.exportsProofs) "proofs/ is not listed" .unconfirmed
  field manifest "options" checkNoOptionIsLeft
  need (setting.version < 3 || setting.file.version = 3 || totals.hasCounted)
    "not a model of this version, and no row is counted" .malformed
  onlyKeys manifest manifestKeys .unconfirmed

def checkBundle (folder : System.FilePath) (effort : Nat) : Run Unit := do
  let manifest ← readJsonFile (folder / "manifest.json")
  let version ← readBundleVersion manifest
  enter "model.json"
  let file ← readModelFile (← readJsonFile (folder / "model.json")) version
  enter "manifest.json"
  let options ← field manifest "options" (readOptions file version)
  let setting := { version, file, options, effort }
  let totals ← checkRows folder setting
  enter "manifest.json"
  catching (checkManifest manifest setting totals)
  let claims := "prediction, lists, count, FFA, WFFA, rules and changes"
  note s!"rows whose {claims} are proved: {totals.proved} of {totals.rows}"
  note "left to check.py: report.html, the hashes, and the rulings on policies"

end Reader
