import Reader.Numbers
/-!
# An unlisted category is no listed one, respelt

An unlisted label is scored as `other`, so a bundle could alter a prediction by storing `Own` for
`own`. No table is read that way, and such a label is refused. Lean has no Unicode tables, so where they
would be needed to tell two labels apart, the row is unconfirmed.
-/
namespace Reader
open Verified

def isAmong (ranges : List (Nat × Nat)) (char : Char) : Bool :=
  ranges.any fun (first, last) => first ≤ char.toNat && char.toNat ≤ last

def isSpace : Char → Bool :=
  isAmong [(0x9, 0xD), (0x1C, 0x20), (0x85, 0x85), (0xA0, 0xA0), (0x1680, 0x1680), (0x2000, 0x200A),
    (0x2028, 0x2029), (0x202F, 0x202F), (0x205F, 0x205F), (0x3000, 0x3000)]

/-- Every other character that Unicode's normal form and case folding turn into ASCII. -/
def foldsToAscii : List (Char × String) :=
  [('\u00DF', "ss"), ('\u017F', "s"), ('\u037E', ";"), ('\u1E9E', "ss"), ('\u1FEF', "`"), ('\u212A', "k"),
    ('\uFB00', "ff"), ('\uFB01', "fi"), ('\uFB02', "fl"), ('\uFB03', "ffi"), ('\uFB04', "ffl"),
    ('\uFB05', "st"), ('\uFB06', "st")]

/-- What is left when spacing, and case as far as ASCII goes, are ignored. -/
def folded (label : String) : List Char :=
  let chars := label.toList.flatMap fun char =>
    ((foldsToAscii.lookup char).map String.toList).getD [char.toLower]
  [' '].intercalate ((chars.splitOnP isSpace).filter (!·.isEmpty))

/-- With a leading zero, such as 007, it is a code and not a number. -/
def numeral? (chars : List Char) : Option Rat := do
  let unsigned := (splitSign chars).2
  let (whole, rest) := unsigned.span Char.isDigit
  guard (whole = ['0'] || whole.head?.any (· ≠ '0'))
  guard (rest.head? ≠ some '/' && (rest.head? ≠ some '.' || rest.tail.head?.any Char.isDigit))
  exact? (.ofList chars)

def isAscii (char : Char) : Bool := char.toNat < 128
def isAccent (char : Char) : Bool := isAmong [(0x2B0, 0x36F)] char
def isIdeograph (char : Char) : Bool := isAmong [(0x4E00, 0x9FFF)] char
def isVariantIdeograph (char : Char) : Bool := isAmong [(0xF900, 0xFAFF), (0x2F800, 0x2FA1F)] char

/-- Whether Unicode's tables could make two labels one, to judge by where they first differ.
An ASCII letter needs an accent after it to become another letter, and an ideograph has no case. -/
def mayFoldAlike : List Char → List Char → Bool
  | a :: left, b :: right =>
    if a = b then mayFoldAlike left right
    else if isIdeograph a || isIdeograph b then isVariantIdeograph a || isVariantIdeograph b
    else if isAscii a then !isAscii b && left.any isAccent
    else !isAscii b || right.any isAccent
  | _, _ => false

def truthValue? (chars : List Char) : Option Rat :=
  [("true".toList, 1), ("false".toList, 0)].lookup chars

/-- A sign straight after a digit only divides two numbers, as in a date. A word with a digit that
is no number, such as `0.1.0`, gives none. -/
def numbersIn (chars : List Char) : List (Option Rat) :=
  let spaced := (chars.zip (' ' :: chars)).map fun (char, before) =>
    if before.isDigit && "+-".contains char then ' ' else char
  let words := spaced.splitOnP fun char => !char.isDigit && !".+-e".contains char
  (words.filter (·.any Char.isDigit)).map fun word => exact? (.ofList word)

/-- The numbers in a number, a date, a duration or an interval, less zeros at the end. -/
def figures (chars : List Char) : List (Option Rat) :=
  let hasOtherWords := chars.any fun char => char.isAlpha && !"daysetz".contains char
  match if hasOtherWords then (truthValue? chars).toList.map some else numbersIn chars with
  | [] => []
  | first :: others => first :: (others.reverse.dropWhile (· = some 0)).reverse

/-- A float32 is printed to six figures, and a float64 holds whole numbers up to `2 ^ 53`. -/
def mayPrintAlike (a b : Rat) : Bool :=
  let size := max a.abs b.abs
  if a.den = 1 && b.den = 1 && size ≤ 2 ^ 53 then a = b else (a - b).abs * 100000 ≤ size

def mayBeOneValue (left right : List (Option Rat)) : Bool :=
  !left.isEmpty && !right.isEmpty &&
    match left.mapM id, right.mapM id with
    | some left, some right => left.isEqv right mayPrintAlike
    | _, _ => true

def looksLikeDate (label : String) : Bool :=
  (label.toList.take 10).map (fun char => if char.isDigit then '0' else char) = "0000-00-00".toList

structure Spelling where
  label : String
  chars : List Char
  value : Option Rat
  /-- Empty unless the category was a number, a date or the like. -/
  figures : List (Option Rat)

def Spelling.ofListed (label type : String) : Spelling :=
  let chars := folded label
  { label, chars
    value := if type = "bool" then truthValue? chars else numeral? chars
    figures := if type ≠ "str" || looksLikeDate label then Reader.figures chars else [] }

def checkUnlisted (listed : List Spelling) (label : String) : Check Unit := do
  let chars := folded label
  let value := numeral? chars
  need (!chars.isEmpty) "a blank cell is stored as an unlisted category"
  let same := listed.find? fun known => known.chars = chars || (value.isSome && known.value = value)
  needNone same fun known => s!"{label} is the listed category {known.label}, respelt"
  let own := figures chars
  let alike := listed.find? fun known => mayFoldAlike known.chars chars || mayBeOneValue own known.figures
  if let some known := alike then
    throw ⟨.unconfirmed, s!"this checker cannot tell {label} from the listed category {known.label}"⟩

end Reader
