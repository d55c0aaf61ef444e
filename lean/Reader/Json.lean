import Lean.Data.Json.Parser
import Verified.Findings
/-!
# Reading JSON

Lean's parser keeps the last of two equal keys, turns half a surrogate pair into U+FFFD, and would
work for ever on `1e999999999`. Another reader could take such a text otherwise, so a survey of the
bytes refuses it.
-/
namespace Reader
open Lean (Json)
open Verified

def mostDepth : Nat := 64
def mostCharacters : Nat := 100000
def mostExponent : Nat := 5000

def malformed {α : Type} (reason : String) : Check α := throw ⟨.malformed, reason⟩

/-- Puts the name of a key or of a feature in front of any finding. -/
@[inline] def under {α : Type} (name : String) (read : Check α) : Check α :=
  read.mapError fun finding => { finding with reason := s!"{name}: {finding.reason}" }

section Survey
variable (bytes : ByteArray)

def charAt (index : Nat) : Char := .ofUInt8 (bytes[index]?.getD 0)

/-- Whether there is an escape such as `\ud83d` here, whose second digit is one of these. -/
def isSurrogate (index : Nat) (seconds : String) : Bool :=
  charAt bytes index = '\\' && charAt bytes (index + 1) = 'u' &&
    (charAt bytes (index + 2)).toLower = 'd' && seconds.contains (charAt bytes (index + 3)).toLower

/-- The index after a string's closing quote. -/
partial def endOfString (index : Nat) : Check Nat :=
  let char := charAt bytes index
  if char = '"' || bytes.size ≤ index then pure (index + 1)
  else if char ≠ '\\' then endOfString (index + 1)
  else if isSurrogate bytes index "89ab" && isSurrogate bytes (index + 6) "cdef" then
    endOfString (index + 12)
  else if isSurrogate bytes index "89abcdef" then malformed "a text has half of a surrogate pair"
  else endOfString (index + 2)

partial def endOfExponent (index exponent : Nat) : Check Nat :=
  let char := charAt bytes index
  if mostExponent < exponent then malformed s!"an exponent is beyond {mostExponent}"
  else if char.isDigit then endOfExponent (index + 1) (10 * exponent + (char.toNat - '0'.toNat))
  else if char = '+' || char = '-' then endOfExponent (index + 1) exponent
  else pure index

/-- The number of keys as they are written. `run` is the length so far of a bare number or word. -/
partial def survey (index depth run keys : Nat) : Check Nat :=
  if mostDepth < depth then malformed s!"it is nested over {mostDepth} deep"
  else if mostCharacters < run then malformed s!"a number has over {mostCharacters} characters"
  else if bytes.size ≤ index then pure keys
  else match charAt bytes index with
    | '"' => do survey (← endOfString bytes (index + 1)) depth 0 keys
    | 'e' | 'E' => do survey (← endOfExponent bytes (index + 1) 0) depth 0 keys
    | '[' | '{' => survey (index + 1) (depth + 1) 0 keys
    | ']' | '}' => survey (index + 1) (depth - 1) 0 keys
    | ':' => survey (index + 1) depth 0 (keys + 1)
    | char => survey (index + 1) depth (if char.isDigit || char = '.' then run + 1 else 0) keys

end Survey

partial def countKeys : Json → Nat
  | .arr items => items.foldl (· + countKeys ·) 0
  | .obj entries => entries.foldl (fun count _ value => count + 1 + countKeys value) 0
  | _ => 0

def parseJson (bytes : ByteArray) : Check Json := do
  let written ← survey bytes 0 0 0 0
  let text ← needSome (String.fromUTF8? bytes) "it is not UTF-8" .malformed
  match Json.parse (text.dropPrefix "\uFEFF").toString with
  | .error reason => malformed s!"it is not JSON: {reason}"
  | .ok json =>
    need (countKeys json = written) "a key is repeated" .malformed
    return json

/-! ## Values of a wanted type -/

def text : Json → Check String
  | .str value => pure value
  | _ => malformed "it should be text"

def truth : Json → Check Bool
  | .bool value => pure value
  | _ => malformed "it should be true or false"

def natural : Json → Check Nat
  | .num ⟨.ofNat value, 0⟩ => pure value
  | _ => malformed "it should be a whole number, 0 or more"

variable {α : Type}

def anything : Json → Check Json := pure

def orNull (read : Json → Check α) : Json → Check (Option α)
  | .null => pure none
  | json => some <$> read json

def listOf (read : Json → Check α) : Json → Check (List α)
  | .arr items => Array.toList <$> items.mapM read
  | _ => malformed "it should be a list"

def entriesOf (read : Json → Check α) : Json → Check (List (String × α))
  | .obj entries => entries.toList.mapM fun (key, value) => (key, ·) <$> under key (read value)
  | _ => malformed "it should be an object"

def field? (object : Json) (key : String) (read : Json → Check α) : Check (Option α) :=
  match object with
  | .obj entries => under key ((entries.get? key).mapM read)
  | _ => malformed "it should be an object"

def field (object : Json) (key : String) (read : Json → Check α) : Check α := do
  needSome (← field? object key read) s!"{key} is absent" .malformed

def fieldOr (object : Json) (key : String) (read : Json → Check α) (absent : α) : Check α :=
  (·.getD absent) <$> field? object key read

def hasKey : Json → String → Bool
  | .obj entries, key => entries.contains key
  | _, _ => false

/-- An unknown key might be a claim that nothing here checks. -/
def onlyKeys (object : Json) (known : List String) (severity : Severity) : Check Unit := do
  let unknown := ((← entriesOf anything object).map (·.1)).filter (· ∉ known)
  need unknown.isEmpty s!"unknown keys: {unknown}" severity

/-- Something true, perhaps, that this checker has no theorem about. -/
def outOfScope (what : String) : Check α :=
  throw ⟨.unconfirmed, s!"outside this checker's scope: {what}"⟩

end Reader
