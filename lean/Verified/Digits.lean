import Verified.Sums
/-!
# Counts by size, as the digits of one number

WFFA needs the number of AXps of each size. So a set does not count as 1, but as `base` to the power
of its size. While there are fewer sets than the base, no digit carries, and all can be read back.
-/
namespace Verified
open List

def packed (base : Nat) (sets : List (List Nat)) : Nat := (sets.map (base ^ ·.length)).sum

/-- The sum of at most this many digits, each times the weight of its place, from `place` on. -/
def weighDigits (base : Nat) (weight : Nat → Rat) : (digits place number : Nat) → Rat
  | 0, _, _ => 0
  | digits + 1, place, number =>
    if number = 0 then 0
    else (number % base : Nat) * weight place + weighDigits base weight digits (place + 1) (number / base)

variable {base : Nat}

/-- The powers from the next digit's point of view. -/
def higher (powers : List Nat) : List Nat := (powers.filter (· ≠ 0)).map (· - 1)

theorem sum_powers (powers : List Nat) :
    (powers.map (base ^ ·)).sum = powers.count 0 + base * ((higher powers).map (base ^ ·)).sum := by
  induction powers with
  | nil => simp [higher]
  | cons power rest ih => cases power <;> simp_all [higher] <;> grind

theorem sum_weights (powers : List Nat) (weight : Nat → Rat) (place : Nat) :
    (powers.map fun power => weight (place + power)).sum =
      powers.count 0 * weight place +
        ((higher powers).map fun power => weight (place + 1 + power)).sum := by
  induction powers with
  | nil => simp [higher, Rat.add_zero]
  | cons power rest ih => cases power <;> simp_all [higher] <;> grind

theorem weighDigits_powers (weight : Nat → Rat) (digits place : Nat) (powers : List Nat)
    (few : powers.length < base) (low : ∀ power ∈ powers, power < digits) :
    weighDigits base weight digits place (powers.map (base ^ ·)).sum =
      (powers.map fun power => weight (place + power)).sum := by
  induction digits generalizing place powers with
  | zero => simp [weighDigits, eq_nil_iff_forall_not_mem.mpr fun power h => Nat.not_lt_zero _ (low power h)]
  | succ digits ih =>
    rw [weighDigits]
    split
    · cases powers with
      | nil => rfl
      | cons power _ => have := Nat.pow_pos (n := power) (show 0 < base by omega); grind
    have noCarry : powers.count 0 < base := Nat.lt_of_le_of_lt count_le_length few
    have := ih (place + 1) (higher powers) (by grind [higher]) (by grind [higher])
    rw [sum_weights, sum_powers, ← this, Nat.add_mul_mod_self_left, Nat.mod_eq_of_lt noCarry,
      Nat.add_mul_div_left _ _ (by omega), Nat.div_eq_of_lt noCarry, Nat.zero_add]

theorem weighDigits_packed (weight : Nat → Rat) {digits : Nat} {sets : List (List Nat)}
    (few : sets.length < base) (short : ∀ set ∈ sets, set.length < digits) :
    weighDigits base weight digits 0 (packed base sets) = (sets.map (weight ·.length)).sum := by
  simpa [packed, Function.comp_def] using
    weighDigits_powers weight digits 0 (sets.map length) (by simpa) (by simpa)

theorem packed_one (sets : List (List Nat)) : packed 1 sets = sets.length := by
  induction sets <;> simp_all [packed, Nat.add_comm]

theorem packed_append (left right : List (List Nat)) :
    packed base (left ++ right) = packed base left + packed base right := by
  simp [packed]

theorem packed_map_cons (i : Nat) (sets : List (List Nat)) :
    packed base (sets.map (i :: ·)) = base * packed base sets := by
  simp [packed, Function.comp_def, Nat.pow_succ', sum_times]

end Verified
