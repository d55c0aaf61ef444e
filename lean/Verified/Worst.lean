import Verified.Terms
/-!
# Finding a worst value

The candidates are a guess, and only `Feature.isWorst` is believed. Most rows leave a feature's domain
as it is, so what is found for the model's own features is kept.
-/
namespace Verified

/-- Numbers of the domain in a piece: its first and last, where it has them, or else some inside it. -/
def Piece.candidates (piece : Piece) (grid : Grid) (codes : List Rat) : List Rat :=
  let part := piece.narrowed grid codes
  let oneMoreThanCodes := (List.range (codes.length + 1)).map fun (n : Nat) => (n + 2 : Rat)
  let tried := match part.lower, part.upper with
    | .including a, .including b => [a, b]
    | .including a, _ | _, .including a => [a]
    | .excluding a, .excluding b => oneMoreThanCodes.map (a + (b - a) / ·)
    | .excluding a, .unbounded => oneMoreThanCodes.map (a + ·)
    | .unbounded, .excluding b => oneMoreThanCodes.map (b - ·)
    | .unbounded, .unbounded => oneMoreThanCodes
  tried.filter fun x => piece.holds x && grid.has x && x ∉ codes

namespace Feature

/-- Values with their terms. To ask `term?` for each would take time quadratic in the number of bins. -/
def candidates : Feature → List (Value × Rat)
  | categorical weights other missing =>
    let longerThanAny := String.join ("?" :: weights.map (·.1))
    missing.toList.map (.missing, ·) ++ other.toList.map (.label longerThanAny, ·) ++
      weights.map fun (label, term) => (.label label, term)
  | numeric grid pieces special missing =>
    let codes := special.map (·.1)
    let ordinary := pieces.flatMap fun piece =>
      (piece.candidates grid codes).map fun x => (x, piece.weight * x + piece.offset)
    missing.toList.map (.missing, ·) ++ (special ++ ordinary).map fun (x, term) => (.number x, term)

def worst? (feature : Feature) (own : Class) : Option Value :=
  let guess := feature.candidates.minOn? fun (_, term) => term * own.sign
  (guess.map (·.1)).filter (feature.isWorst own)

theorem worst?_sound {feature : Feature} {own : Class} {worst : Value}
    (h : feature.worst? own = some worst) : feature.IsWorst own worst :=
  isWorst_sound (Option.filter_eq_some_iff.mp h).2

end Feature

/-- A feature with its worst values. The last two fields keep anyone from storing others. -/
structure Studied where
  feature : Feature
  forNegative : Option Value
  forPositive : Option Value
  ofNegative : forNegative = feature.worst? .negative
  ofPositive : forPositive = feature.worst? .positive

def Feature.studied (feature : Feature) : Studied := ⟨feature, _, _, rfl, rfl⟩

def recallWorst (known : Option Studied) (feature : Feature) (own : Class) : Option Value :=
  match known.filter (·.feature = feature), own with
  | some studied, .negative => studied.forNegative
  | some studied, .positive => studied.forPositive
  | none, _ => feature.worst? own

theorem recallWorst_eq (known : Option Studied) (feature : Feature) (own : Class) :
    recallWorst known feature own = feature.worst? own := by
  unfold recallWorst
  split <;> simp_all [Option.filter_eq_some_iff, Studied.ofNegative, Studied.ofPositive]

/-- A worst value of each feature, or none at all if one is not found. -/
def Model.worst? (model : Model) (known : Array Studied) (own : Class) : Option (Array (Option Value)) :=
  let found := (Array.range model.width).map fun i => recallWorst known[i]? (model.feature i) own
  if found.all (·.isSome) then some found else none

def asPoint (found : Array (Option Value)) : Point := fun i => found[i]!.getD .missing

theorem Model.worst?_sound {model : Model} {row : Point} {known : Array Studied}
    {found : Array (Option Value)} (h : model.worst? known (model.predict row) = some found) :
    model.IsWorst row (asPoint found) := by
  simp only [Model.worst?, recallWorst_eq, Option.ite_none_right_eq_some, Option.some.injEq] at h
  obtain ⟨allFound, rfl⟩ := h
  intro i isFeature
  have isFeature := List.mem_range.mp isFeature
  have := Array.all_eq_true.mp allFound i (by simpa)
  obtain ⟨worst, isFound⟩ := Option.isSome_iff_exists.mp this
  simp only [Array.getElem_map, Array.getElem_range] at isFound
  simpa [asPoint, isFeature, isFound] using Feature.worst?_sound isFound

end Verified
