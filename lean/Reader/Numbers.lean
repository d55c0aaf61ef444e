import Reader.Json
import Verified.Grids
/-!
# Reading numbers

A number means exactly what its text says. A cell is then rounded as the feature's `inputs` says, to
the nearest float and with halves to the even one. That rounding is trusted.
-/
namespace Reader
open Lean (Json)
open Verified

def digits? (chars : List Char) : Option Nat :=
  if chars.isEmpty || !chars.all Char.isDigit then none
  else some (chars.foldl (fun number char => 10 * number + (char.toNat - '0'.toNat)) 0)

def splitSign : List Char → Int × List Char
  | '-' :: rest => (-1, rest)
  | '+' :: rest => (1, rest)
  | chars => (1, chars)

/-- Digits with a point anywhere among them, or with none. -/
def decimal? (chars : List Char) : Option Rat :=
  let (whole, rest) := chars.span (· ≠ '.')
  (digits? (whole ++ rest.tail)).map (mkRat · (10 ^ rest.tail.length))

def exponent? (chars : List Char) : Option Int := do
  let (sign, unsigned) := splitSign chars
  let size ← (digits? unsigned).filter (· ≤ mostExponent)
  return sign * size

/-- A decimal, an exponent form or `p/q`. -/
def exact? (written : String) : Option Rat := do
  guard (written.utf8ByteSize ≤ mostCharacters)
  let (sign, unsigned) := splitSign written.toList
  let size ← match unsigned.span (· ∉ ['/', 'e', 'E']) with
    | (chars, []) => decimal? chars
    | (above, '/' :: below) => do some (mkRat (← digits? above) (← (digits? below).filter (· ≠ 0)))
    | (chars, _ :: power) => do some ((← decimal? chars) * 10 ^ (← exponent? power))
  return sign * size

def exact (written : String) : Check Rat :=
  needSome (exact? written) s!"{written.take 40} is no usable number" .malformed

def jsonNumber : Json → Check Rat
  | .num ⟨mantissa, decimals⟩ => pure (mkRat mantissa (10 ^ decimals))
  | _ => malformed "it should be a number"

/-- In a model file, a number is text or a JSON number. -/
def number : Json → Check Rat
  | .str written => exact written
  | json => jsonNumber json

def float64 : FloatFormat := { bits := 53, least := -1074, greatest := 971 }
def float32 : FloatFormat := { bits := 24, least := -149, greatest := 104 }

def nearestWhole (x : Rat) : Int :=
  let below := x.floor
  let twiceTheRest := 2 * (x - below)
  if twiceTheRest < 1 || (twiceTheRest = 1 && below % 2 = 0) then below else below + 1

def roundTo (format : FloatFormat) (x : Rat) : Check Rat := do
  let spacing : Rat := 2 ^ format.exponentAt x
  let rounded := nearestWhole (x / spacing) * spacing
  need (format.exponentAt rounded ≤ format.greatest) "a number overflows its float" .malformed
  return rounded

/-- A float32 is read as a float64 first. -/
def rounded (grid : Grid) (written : String) : Check Rat := do
  let x ← exact written
  match grid.float with
  | none => pure x
  | some format => roundTo format (← roundTo float64 x)

end Reader
