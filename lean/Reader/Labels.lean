import Reader.Numbers
/-!
# An unlisted category is no listed one, respelt

An unlisted label is scored as `other`, so a bundle could alter a prediction by storing `Own` for
`own`. No table is read that way, and such a label is refused. Lean has no Unicode tables, so where they
would be needed to tell two labels apart, the row is unconfirmed.
-/
namespace Reader
open Verified

def isSpace (char : Char) : Bool :=
  [(0x9, 0xD), (0x1C, 0x20), (0x85, 0x85), (0xA0, 0xA0), (0x1680, 0x1680), (0x2000, 0x200A),
    (0x2028, 0x2029), (0x202F, 0x202F), (0x205F, 0x205F), (0x3000, 0x3000)].any
      fun (first, last) => first ≤ char.toNat && char.toNat ≤ last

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

/-- Both go beyond ASCII, and they agree as far as either is ASCII. -/
def mayFoldAlike (left right : List Char) : Bool :=
  let (leftStart, leftRest) := left.span isAscii
  let (rightStart, rightRest) := right.span isAscii
  !leftRest.isEmpty && !rightRest.isEmpty &&
    (leftStart.isPrefixOf rightStart || rightStart.isPrefixOf leftStart)

def truthValue? (chars : List Char) : Option Rat :=
  [("true".toList, 1), ("false".toList, 0)].lookup chars

/-- A sign straight after a digit only divides two numbers, as in a date. -/
def numbersIn (chars : List Char) : List Rat :=
  let spaced := (chars.zip (' ' :: chars)).map fun (char, before) =>
    if before.isDigit && "+-".contains char then ' ' else char
  let words := spaced.splitOnP fun char => !char.isDigit && !".+-e".contains char
  words.filterMap fun word => exact? (.ofList word)

/-- The numbers in a number, a date, a duration or an interval, less zeros at the end. -/
def figures (chars : List Char) : List Rat :=
  let hasOtherWords := chars.any fun char => char.isAlpha && !"daysetz".contains char
  match if hasOtherWords then (truthValue? chars).toList else numbersIn chars with
  | [] => []
  | first :: others => first :: (others.reverse.dropWhile (· = 0)).reverse

/-- A float32 is printed to about six figures, and a float64 holds whole numbers up to `2 ^ 53`. -/
def mayPrintAlike (a b : Rat) : Bool :=
  let size := max a.abs b.abs
  if a.den = 1 && b.den = 1 && size ≤ 2 ^ 53 then a = b else (a - b).abs * 10000 ≤ size

def looksLikeDate (label : String) : Bool :=
  (label.toList.take 10).map (fun char => if char.isDigit then '0' else char) = "0000-00-00".toList

structure Spelling where
  chars : List Char
  value : Option Rat
  /-- Empty unless the category was a number, a date or the like. -/
  figures : List Rat

def Spelling.ofListed (label type : String) : Spelling :=
  let chars := folded label
  { chars
    value := if type = "bool" then truthValue? chars else numeral? chars
    figures := if type ≠ "str" || looksLikeDate label then Reader.figures chars else [] }

def checkUnlisted (listed : List Spelling) (label : String) : Check Unit := do
  let chars := folded label
  let value := numeral? chars
  need (!chars.isEmpty) "a blank cell is stored as an unlisted category"
  need (!listed.any fun known => known.chars = chars || (value.isSome && known.value = value))
    s!"{label} is a listed category, respelt"
  let own := figures chars
  let isAlike (known : Spelling) :=
    mayFoldAlike known.chars chars || (!own.isEmpty && own.isEqv known.figures mayPrintAlike)
  need (!listed.any isAlike) s!"{label} may be a listed category, respelt" .unconfirmed

end Reader
