import Reader.Columns
/-!
# Reading a condition as it is printed

The forms are those of `docs/bundle-format.md`. A name or a label is bare text, or a JSON string.
-/
namespace Reader
open Lean (Json)
open Verified

def after? (start : String) (chars : List Char) : Option (List Char) := start.toList.isPrefixOf? chars

def isBare (chars : List Char) : Bool := !chars.isEmpty && chars.all (!"\"<>={}".contains ·)

/-- The length of a JSON string from after its opening quote. -/
def quotedLength : List Char → Nat
  | [] => 0
  | '"' :: _ => 1
  | '\\' :: _ :: rest => quotedLength rest + 2
  | _ :: rest => quotedLength rest + 1

/-- A JSON string's text, and what follows it. -/
def quoted? : List Char → Option (String × List Char)
  | '"' :: rest => do
    let (inside, others) := rest.splitAt (quotedLength rest)
    let json ← (parseJson (String.ofList ('"' :: inside)).toUTF8).toOption
    return (← (text json).toOption, others)
  | _ => none

def afterName? (name : String) (chars : List Char) : Option (List Char) :=
  match quoted? chars with
  | some (written, rest) => if written = name then some rest else none
  | none => if isBare name.toList then after? name chars else none

def label? (chars : List Char) : Option String :=
  match quoted? chars with
  | some (label, rest) => if rest.isEmpty then some label else none
  | none => if isBare chars then some (.ofList chars) else none

def wordsOf (chars : List Char) : List String := (chars.splitOn ' ').map .ofList

def unreadable {α : Type} : Check α := throw ⟨.false, "it is no condition on this feature"⟩

/-- Nothing, or the words of `(not -999, 98)`. -/
def readBarred (grid : Grid) : List String → Check (List Rat)
  | [] => pure []
  | "(not" :: words => do
    let some listed := (" ".intercalate words).dropSuffix? ")" | unreadable
    (listed.toString.splitOn ", ").mapM (rounded grid)
  | _ => unreadable

/-- What follows the name. `lower` is what a start such as `1 <= ` gave, if there was one. -/
def readRange (grid : Grid) (lower : End) (chars : List Char) : Check Condition := do
  let (lower, upper, rest) ← match lower, wordsOf chars with
    | _, "" :: "<" :: x :: rest => pure (lower, End.excluding (← rounded grid x), rest)
    | _, "" :: "<=" :: x :: rest => pure (lower, .including (← rounded grid x), rest)
    | .unbounded, "" :: ">" :: x :: rest => pure (.excluding (← rounded grid x), .unbounded, rest)
    | .unbounded, "" :: ">=" :: x :: rest => pure (.including (← rounded grid x), .unbounded, rest)
    | .unbounded, "" :: "=" :: x :: rest =>
      let only := End.including (← rounded grid x)
      pure (only, only, rest)
    | .unbounded, "" :: "is" :: "a" :: "number" :: rest => pure (.unbounded, .unbounded, rest)
    | _, _ => unreadable
  return .within lower upper (← readBarred grid rest)

/-- `1 <= NAME < 5`. A bare name has no `<`, so it is not taken for the start of this form. -/
def twoSided? (name : String) (chars : List Char) : Option (String × (Rat → End) × List Char) := do
  let (first, rest) := chars.span (· ≠ ' ')
  let closed := (after? " <= " rest).map (End.including, ·)
  let strict := (after? " < " rest).map (End.excluding, ·)
  let (toEnd, rest) ← closed.or strict
  let rest ← (afterName? name rest).filter (" <".toList.isPrefixOf ·)
  return (.ofList first, toEnd, rest)

def Column.condition (column : Column) (written : String) : Check Condition := under column.name do
  let chars := written.toList
  let rest? := afterName? column.name chars
  if rest? = some " is missing".toList then return .equals .missing
  match column.feature with
  | .categorical .. =>
    let some label := rest? >>= after? " = " >>= label? | unreadable
    return .equals (.label label)
  | .numeric grid .. =>
    match twoSided? column.name chars, rest? with
    | some (first, toEnd, rest), _ => readRange grid (toEnd (← rounded grid first)) rest
    | none, some rest => readRange grid .unbounded rest
    | none, none => unreadable

end Reader
