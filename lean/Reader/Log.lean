import Verified.Findings
/-!
# Collecting the findings

A bundle is accepted only if there is none at all. The words and the exit codes are `check.py`'s.
-/
namespace Reader
open Verified

def mostShown : Nat := 20
def mostWidth : Nat := 400

def exitCode : Severity → Nat
  | .false => 1
  | .malformed => 2
  | .unconfirmed => 3

def wordFor : Severity → String
  | .false => "false"
  | .malformed => "malformed"
  | .unconfirmed => "unconfirmed"

/-- A bundle's own text is escaped, so that it cannot forge a line or steer a terminal. -/
def note (line : String) : IO Unit :=
  let escaped (char : Char) :=
    if ' ' ≤ char && char ≤ '~' then char.toString
    else "\\u{" ++ String.ofList (Nat.toDigits 16 char.toNat) ++ "}"
  IO.println (String.join ((line.take mostWidth).toString.toList.map escaped))

structure Log where
  /-- What is being checked, so that any failure can say where it was. -/
  place : String := "manifest.json"
  /-- The number of findings, by exit code. -/
  counts : Array Nat := #[0, 0, 0, 0]

/-- A finding that is thrown ends the run. One that is reported does not. -/
abbrev Run := ExceptT Finding (StateRefT Log IO)

instance : MonadLift Check Run where
  monadLift check := .mk (pure check)

instance : MonadLift (ExceptT Finding IO) Run where
  monadLift action := .mk action.run

def enter (place : String) : Run Unit := modify ({ · with place })

def report (finding : Finding) : Run Unit := do
  let code := exitCode finding.severity
  modify fun log => { log with counts := log.counts.modify code (· + 1) }
  let log ← get
  if log.counts[code]! ≤ mostShown then note s!"{wordFor finding.severity}: {log.place}: {finding.reason}"

/-- Any failure inside becomes a finding, and the checking goes on after it. -/
def catching (action : Run Unit) : Run Unit :=
  tryCatchThe IO.Error (tryCatchThe Finding action report) fun error => report ⟨.malformed, toString error⟩

/-- Writes the last line, and returns the exit code. -/
def conclude (log : Log) : IO Nat := do
  let found := [Severity.false, .malformed, .unconfirmed].filter (log.counts[exitCode ·]! ≠ 0)
  match found with
  | [] =>
    note "ACCEPTED: every claim about the rows is confirmed by the verified checker"
    return 0
  | gravest :: _ =>
    let totals := found.map fun severity => s!"{log.counts[exitCode severity]!} {wordFor severity}"
    note s!"NOT ACCEPTED: {", ".intercalate totals}"
    return exitCode gravest

end Reader
