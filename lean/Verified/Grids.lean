import Verified.Spec
/-!
# The numbers that a feature can take

Among whole numbers, `x > 0` says as much as `x ≥ 1`, and among floats something like it holds. So an
end of an interval is moved inward to the first number on the grid that is no special code. What is
proved is that no such number is passed over.
-/
namespace Verified

def End.at? : End → Option Rat
  | unbounded => none
  | including x | excluding x => some x

/-- The first multiple of the step above a lower end. -/
def End.nextMultiple (step : Rat) : End → End
  | unbounded => unbounded
  | including x => including ((x / step).ceil * step)
  | excluding x => including (((x / step).floor + 1 : Int) * step)

theorem End.nextMultiple_isBelow {lower : End} {step : Rat} (positive : 0 < step) {n : Int}
    (h : lower.isBelow (n * step)) : (lower.nextMultiple step).isBelow (n * step) := by
  have scaled {k : Int} (le : k ≤ n) : k * step ≤ n * step :=
    Rat.mul_le_mul_of_nonneg_right (Rat.intCast_le_intCast.mpr le) (Rat.le_of_lt positive)
  cases lower <;> simp only [nextMultiple, isBelow, decide_eq_true_eq] at h ⊢
  · refine scaled (Rat.ceil_le_iff.mpr (Rat.not_lt.mp ?_))
    rwa [Rat.lt_div_iff positive, Rat.not_lt]
  · exact scaled (Rat.floor_lt_iff.mpr ((Rat.div_lt_iff positive).mpr h))

namespace FloatFormat
variable (format : FloatFormat)

/-- The floats of this magnitude are 2 to this power apart. No proof relies on that. -/
def exponentAt (x : Rat) : Int :=
  let guess : Int := x.num.natAbs.log2 - x.den.log2
  let length := if 2 ^ guess ≤ x.abs then guess + 1 else guess
  if x = 0 then format.least else max format.least (length - format.bits)

def has (x : Rat) : Bool :=
  let e := format.exponentAt x
  let m := (x / 2 ^ e).floor
  x = m * 2 ^ e ∧ m.natAbs < 2 ^ format.bits ∧ format.least ≤ e ∧ e ≤ format.greatest

/-- From this magnitude on, every float is a multiple of `2 ^ e`. -/
def coarseFrom (e : Int) : Rat := (2 ^ format.bits : Nat) * 2 ^ (e - 1)

/-- A lower end moves to the next multiple of `2 ^ e`, if all floats on the way would be multiples. -/
def raiseBy (e : Int) (lower : End) : End :=
  let raised := lower.nextMultiple (2 ^ e)
  let edge := format.coarseFrom e
  if e ≤ format.least || lower.at?.any (edge ≤ ·) || raised.at?.any (· ≤ -edge) then raised else lower

/-- Just above a negative power of 2, floats are half as far apart as at it. -/
def raise (lower : End) : End :=
  let x := lower.at?.getD 0
  let e := format.exponentAt x
  format.raiseBy (if x = -format.coarseFrom e then max format.least (e - 1) else e) lower

variable {format} {x : Rat}

theorem has_sound (h : format.has x) : format.Has x := ⟨_, _, of_decide_eq_true h⟩

theorem two_pow_split {low high : Int} (h : low ≤ high) :
    (2 : Rat) ^ high = (2 ^ (high - low).toNat : Nat) * 2 ^ low := by
  rw [Rat.natCast_pow, Rat.natCast_ofNat, ← Rat.zpow_natCast, ← Rat.zpow_add (by decide)]
  congr 1
  omega

theorem multiple_or_small (h : format.Has x) (e : Int) : (∃ n : Int, x = n * 2 ^ e) ∨
    format.least < e ∧ -format.coarseFrom e < x ∧ x < format.coarseFrom e := by
  obtain ⟨m, own, rfl, short, _, _⟩ := h
  by_cases coarse : e ≤ own
  · refine .inl ⟨m * (2 ^ (own - e).toNat : Nat), ?_⟩
    rw [two_pow_split coarse, Rat.intCast_mul, Rat.intCast_natCast, Rat.mul_assoc]
  · have positive : (0 : Rat) < 2 ^ own := Rat.zpow_pos (by decide)
    have scaled {a b : Int} (lt : a < b) : a * (2 : Rat) ^ own < b * 2 ^ own :=
      Rat.mul_lt_mul_of_pos_right (Rat.intCast_lt_intCast.mpr lt) positive
    rw [coarseFrom, two_pow_split (show own ≤ e - 1 by omega), ← Rat.mul_assoc, ← Rat.natCast_mul]
    have := Nat.le_mul_of_pos_right (2 ^ format.bits) (Nat.two_pow_pos (e - 1 - own).toNat)
    rw [← Rat.intCast_natCast, ← Rat.neg_mul, ← Rat.intCast_neg]
    exact .inr ⟨by omega, scaled (by omega), scaled (by omega)⟩

theorem raiseBy_isBelow (isFloat : format.Has x) {lower : End} (h : lower.isBelow x) (e : Int) :
    (format.raiseBy e lower).isBelow x := by
  obtain ⟨n, rfl⟩ | small := multiple_or_small isFloat e
  · have := End.nextMultiple_isBelow (Rat.zpow_pos (by decide)) h
    grind [raiseBy]
  · cases lower <;> simp only [raiseBy, End.nextMultiple, End.at?] <;> grind [End.isBelow]

end FloatFormat

def End.neg : End → End
  | unbounded => unbounded
  | including x => including (-x)
  | excluding x => excluding (-x)

namespace Grid
variable (grid : Grid)

def has (x : Rat) : Bool := (!grid.integer || x = x.num) && grid.float.all (·.has x)

def raise (lower : End) : End :=
  let whole := if grid.integer then lower.nextMultiple 1 else lower
  match grid.float with
  | some format => format.raise whole
  | none => whole

/-- Steps over at most this many codes. -/
def raisePast (codes : List Rat) : Nat → End → End
  | 0, lower => grid.raise lower
  | steps + 1, lower =>
    match grid.raise lower with
    | .including x => if x ∈ codes then raisePast codes steps (.excluding x) else .including x
    | other => other

def first (codes : List Rat) (lower : End) : End := grid.raisePast codes codes.length lower

def last (codes : List Rat) (upper : End) : End := (grid.first (codes.map (-·)) upper.neg).neg

variable {grid} {x : Rat} {codes : List Rat}

theorem has_sound (h : grid.has x) : grid.Has x := by
  simp only [has, Bool.and_eq_true, Option.all_eq_true] at h
  exact ⟨fun _ => ⟨x.num, by grind⟩, fun format is => FloatFormat.has_sound (h.2 format is)⟩

theorem has_neg (h : grid.Has x) : grid.Has (-x) := by
  refine ⟨fun isInteger => ?_, fun format is => ?_⟩
  · obtain ⟨n, rfl⟩ := h.1 isInteger
    exact ⟨-n, by simp⟩
  · obtain ⟨m, e, rfl, rest⟩ := h.2 format is
    exact ⟨-m, e, by simp [Rat.neg_mul], by simpa using rest⟩

theorem raise_isBelow (onGrid : grid.Has x) {lower : End} (h : lower.isBelow x) :
    (grid.raise lower).isBelow x := by
  have whole : (if grid.integer then lower.nextMultiple 1 else lower).isBelow x := by
    split
    · obtain ⟨n, rfl⟩ := onGrid.1 ‹_›
      simpa using End.nextMultiple_isBelow (step := 1) (n := n) (by decide) (by simpa using h)
    · exact h
  simp only [raise]
  split
  · exact FloatFormat.raiseBy_isBelow (onGrid.2 _ ‹_›) whole _
  · exact whole

theorem first_isBelow (onGrid : grid.Has x) (ordinary : x ∉ codes) {lower : End}
    (h : lower.isBelow x) : (grid.first codes lower).isBelow x := by
  rw [first]
  induction codes.length generalizing lower with
  | zero => exact raise_isBelow onGrid h
  | succ steps ih =>
    have := raise_isBelow onGrid h
    grind [raisePast, End.isBelow]

theorem last_isAbove (onGrid : grid.Has x) (ordinary : x ∉ codes) {upper : End}
    (h : upper.isAbove x) : (grid.last codes upper).isAbove x := by
  have mirrored : (grid.first (codes.map (-·)) upper.neg).isBelow (-x) :=
    first_isBelow (has_neg onGrid) (by grind) (by cases upper <;> grind [End.neg, End.isBelow, End.isAbove])
  rw [last]
  cases first : grid.first (codes.map (-·)) upper.neg <;> grind [End.neg, End.isBelow, End.isAbove]

end Grid
end Verified
