import Verified.Claims
import Verified.Gaps
import Verified.Grids
/-!
# How bad a feature's term can be

A domain may be infinite, but a term is linear on each piece, so it is worst at an end. One test, that
no value within some ends is worse than a bound, confirms both a worst value and a rule's condition.
-/
namespace Verified

namespace Piece
variable (piece : Piece)

def holds (x : Rat) : Bool := piece.lower.isBelow x && piece.upper.isAbove x

def merit (own : Class) (x : Rat) : Rat := (piece.weight * x + piece.offset) * own.sign

def cutTo (lower upper : End) : Piece :=
  { piece with
    lower := if piece.lower.at?.any lower.isBelow then piece.lower else lower
    upper := if piece.upper.at?.any upper.isAbove then piece.upper else upper }

def narrowed (grid : Grid) (codes : List Rat) : Piece :=
  { piece with lower := grid.first codes piece.lower, upper := grid.last codes piece.upper }

def isEmpty : Bool :=
  piece.upper.at?.any (!piece.lower.isBelow ·) || piece.lower.at?.any (!piece.upper.isAbove ·)

def neverBelow (own : Class) (bound : Rat) : Bool :=
  let slope := piece.weight * own.sign
  let worstEnd := if slope > 0 then piece.lower.at? else if slope < 0 then piece.upper.at? else some 0
  worstEnd.any (bound ≤ piece.merit own ·) || piece.isEmpty

variable {piece} {x : Rat}

theorem neverBelow_sound {own : Class} {bound : Rat} (h : piece.neverBelow own bound)
    (inside : piece.holds x) : bound ≤ piece.merit own x := by
  obtain ⟨lower, upper, weight, offset⟩ := piece
  simp only [holds, Bool.and_eq_true] at inside
  have notEmpty : isEmpty ⟨lower, upper, weight, offset⟩ = false := by
    cases lower <;> cases upper <;> simp only [isEmpty, End.at?] <;> grind [End.isBelow, End.isAbove]
  simp only [neverBelow, notEmpty, Bool.or_false, Option.any_eq_true, merit] at h ⊢
  obtain ⟨worst, isEnd, passes⟩ := h
  suffices 0 ≤ weight * own.sign * (x - worst) by grind
  generalize weight * own.sign = slope at isEnd
  split at isEnd
  · have : worst ≤ x := by cases lower <;> grind [End.at?, End.isBelow]
    exact Rat.mul_nonneg (by grind) (by grind)
  split at isEnd
  · have : x ≤ worst := by cases upper <;> grind [End.at?, End.isAbove]
    have := Rat.mul_nonneg (a := -slope) (b := worst - x) (by grind) (by grind)
    grind
  · simp [show slope = 0 by grind]

end Piece

namespace Feature

def has (feature : Feature) (value : Value) : Bool :=
  (feature.term? value).isSome &&
    match feature, value with
    | numeric grid .., .number x => grid.has x
    | _, _ => true

theorem has_sound {feature : Feature} {value : Value} (h : feature.has value) : feature.Has value := by
  cases feature <;> cases value <;> simp_all [has, Has, Grid.has_sound]

/-- No number of the domain that the condition `within lower upper barred` admits is below the bound. -/
def numbersNeverBelow (own : Class) (bound : Rat) (lower upper : End) (barred : List Rat) :
    Feature → Bool
  | categorical .. => true
  | numeric grid pieces special _ =>
    let codes := special.map (·.1)
    special.all (fun (code, term) =>
      !(Condition.within lower upper barred).admits (.number code) || bound ≤ term * own.sign) &&
    pieces.all fun piece =>
      let part := piece.cutTo lower upper
      part.neverBelow own bound || (part.narrowed grid codes).neverBelow own bound

theorem mem_of_lookup {α β : Type} [BEq α] [LawfulBEq α] {pairs : List (α × β)} {key : α} {found : β}
    (h : pairs.lookup key = some found) : (key, found) ∈ pairs := by
  obtain ⟨_, _, rfl, -⟩ := List.lookup_eq_some_iff.mp h
  simp

theorem numbersNeverBelow_sound {feature : Feature} {own : Class} {bound x : Rat} {lower upper : End}
    {barred : List Rat} (h : feature.numbersNeverBelow own bound lower upper barred)
    (inDomain : feature.Has (.number x))
    (admitted : (Condition.within lower upper barred).admits (.number x)) :
    bound ≤ feature.merit own (.number x) := by
  cases feature with
  | categorical => simp [Has, term?] at inDomain
  | numeric grid pieces special missing =>
    simp only [numbersNeverBelow, Bool.and_eq_true, List.all_eq_true] at h
    obtain ⟨scored, onGrid⟩ := inDomain
    cases code : special.lookup x with
    | some term => simpa [merit, term?, code, admitted] using h.1 _ (mem_of_lookup code)
    | none =>
      have ordinary : x ∉ special.map (·.1) := by grind [List.lookup_eq_none_iff]
      simp only [term?, code, Option.none_or, Option.isSome_map] at scored
      obtain ⟨piece, found⟩ := Option.isSome_iff_exists.mp scored
      have inPiece := List.find?_some found
      have inPart : (piece.cutTo lower upper).holds x := by
        simp only [Condition.admits] at admitted
        grind [Piece.cutTo, Piece.holds]
      simp only [merit, term?, code, found, Option.none_or, Option.map_some, Option.getD_some]
      obtain asItIs | narrowed := Bool.or_eq_true _ _ ▸ h.2 piece (List.mem_of_find?_eq_some found)
      · exact (Piece.neverBelow_sound asItIs inPart :)
      · refine Piece.neverBelow_sound (piece := (piece.cutTo lower upper).narrowed grid _) narrowed ?_
        simp only [Piece.holds, Bool.and_eq_true] at inPart ⊢
        exact ⟨Grid.first_isBelow onGrid ordinary inPart.1, Grid.last_isAbove onGrid ordinary inPart.2⟩

/-- The terms of all the values that are not numbers. -/
def otherTerms : Feature → List Rat
  | categorical weights other missing => other.toList ++ missing.toList ++ weights.map (·.2)
  | numeric _ _ _ missing => missing.toList

def isWorst (feature : Feature) (own : Class) (worst : Value) : Bool :=
  let bound := feature.merit own worst
  feature.has worst && feature.otherTerms.all (bound ≤ · * own.sign) &&
    feature.numbersNeverBelow own bound .unbounded .unbounded []

theorem isWorst_sound {feature : Feature} {own : Class} {worst : Value}
    (h : feature.isWorst own worst) : feature.IsWorst own worst := by
  simp only [isWorst, Bool.and_eq_true, List.all_eq_true, decide_eq_true_eq] at h
  obtain ⟨⟨has, others⟩, numbers⟩ := h
  refine ⟨has_sound has, fun value inDomain => ?_⟩
  cases value with
  | number x => exact numbersNeverBelow_sound numbers inDomain rfl
  | missing =>
    refine others _ ?_
    cases feature <;> simp only [Has, term?, otherTerms] at inDomain ⊢ <;>
      obtain ⟨term, rfl⟩ := Option.isSome_iff_exists.mp inDomain <;> simp
  | label text =>
    refine others _ ?_
    cases feature with
    | numeric => simp [Has, term?] at inDomain
    | categorical weights other missing =>
      simp only [Has, term?, otherTerms] at inDomain ⊢
      cases listed : weights.lookup text with
      | none => cases other <;> simp [listed] at inDomain ⊢
      | some term => simpa using .inr (.inr ⟨text, mem_of_lookup listed⟩)

/-- The row's value meets the condition, and no value that meets it is worse. -/
def obeys (feature : Feature) (own : Class) (value : Value) (condition : Condition) : Bool :=
  condition.admits value &&
    match condition with
    | .equals _ => true
    | .within lower upper barred =>
      feature.numbersNeverBelow own (feature.merit own value) lower upper barred

theorem obeys_sound {feature : Feature} {own : Class} {value other : Value} {condition : Condition}
    (h : feature.obeys own value condition) (inDomain : feature.Has other)
    (admitted : condition.admits other) : feature.merit own value ≤ feature.merit own other := by
  simp only [obeys, Bool.and_eq_true] at h
  cases condition with
  | equals wanted => simp_all [Condition.admits]
  | within lower upper barred =>
    cases other with
    | number x => exact numbersNeverBelow_sound h.2 inDomain admitted
    | _ => simp [Condition.admits] at admitted

end Feature
end Verified
