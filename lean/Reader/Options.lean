import Reader.ModelFile
/-!
# What the manifest says was asked

An option is a claim about every record, such as that no row is beyond its bounds.
-/
namespace Reader
open Lean (Json)
open Verified

/-- Row numbers from `first` to `last`, or from there on. -/
structure Span where
  first : Nat
  last : Option Nat

def Span.has (span : Span) (row : Nat) : Bool := span.first ≤ row && span.last.all (row ≤ ·)

def span? (written : String) : Option Span := do
  let span : Span ← match (written.splitOn "-").map (·.trimAscii.toString.toList) with
    | [only] => do some ⟨← digits? only, digits? only⟩
    | [first, []] => do some ⟨← digits? first, none⟩
    | [first, last] => do some ⟨← digits? first, some (← digits? last)⟩
    | _ => none
  guard (1 ≤ span.first && span.has span.first)
  return span

def readSelection (json : Json) : Check (List Span) := do
  ((← text json).splitOn ",").mapM fun part =>
    needSome (span? part) s!"{part} is not a row or a range of rows" .malformed

structure Options where
  strictDomain : Bool
  exportsProofs : Bool
  selection : List Span
  versus : Option String

def readingOptions : List String := ["id_column", "decimal", "encoding", "sheet", "missing_text"]

def readOptions (file : ModelFile) (version : Nat) (stated : Json) : Check Options := do
  if hasKey stated "rank" then outOfScope "reasons"
  for key in readingOptions do
    discard (field? stated key text)
  need ((← fieldOr stated "decimal" text ".") ∈ [".", ","]) "decimal: unknown" .malformed
  discard (field stated "max_size" (orNull natural))
  let unused ← fieldOr stated "unused" (listOf text) []
  for name in ← field stated "forbid" (listOf text) do
    need (name ∈ file.places || name ∈ unused) s!"forbid names {name}, which is no feature"
  let versus ← field? stated "versus" text
  need (versus.isNone || 1 < version) "version 1 has no versus" .malformed
  return {
    strictDomain := ← field stated "strict_domain" truth
    exportsProofs := ← field stated "export_proofs" truth
    selection := ← fieldOr stated "selection" readSelection [⟨1, none⟩]
    versus }

/-- The rows are checked even if some option is outside the scope. -/
def checkNoOptionIsLeft (stated : Json) : Check Unit := do
  if hasKey stated "delta" then outOfScope "probabilistic explanations"
  if hasKey stated "no_flip" then outOfScope "the policy no-flip"
  if hasKey stated "unused" then outOfScope "columns that the model never uses"
  let known := ["forbid", "max_size", "timeout", "strict_domain", "export_proofs", "selection", "versus"]
  onlyKeys stated (known ++ readingOptions) .unconfirmed

end Reader
