import Verified.Spec
/-!
# Sums over lists

The few facts about sums that the proofs need, and that Lean's own library lacks.
-/
namespace Verified
variable {α : Type}

theorem sum_le_sum {items : List α} {f g : α → Rat} (h : ∀ a ∈ items, f a ≤ g a) :
    (items.map f).sum ≤ (items.map g).sum := by
  induction items with
  | nil => simp
  | cons a rest ih =>
    simp only [List.forall_mem_cons] at h
    have := ih h.2
    grind

theorem sum_sub (items : List α) (f g : α → Rat) :
    (items.map fun a => f a - g a).sum = (items.map f).sum - (items.map g).sum := by
  induction items <;> grind

theorem sum_mul (items : List α) (f : α → Rat) (factor : Rat) :
    (items.map fun a => f a * factor).sum = (items.map f).sum * factor := by
  induction items <;> grind

theorem sum_cast (items : List α) (f : α → Nat) :
    ((items.map f).sum : Nat) = (items.map fun a => (f a : Rat)).sum := by
  induction items <;> simp_all

theorem sum_ones (items : List α) : (items.map fun _ => (1 : Rat)).sum = items.length := by
  induction items <;> simp_all [Rat.add_comm]

theorem sum_filter (items : List α) (p : α → Bool) (f : α → Rat) :
    ((items.filter p).map f).sum = (items.map fun a => if p a then f a else 0).sum := by
  induction items <;> grind

theorem sum_perm {left right : List α} (h : left.Perm right) (f : α → Rat) :
    (left.map f).sum = (right.map f).sum := by
  induction h <;> grind

theorem sum_split (items : List α) (p : α → Bool) (f : α → Nat) :
    ((items.filter p).map f).sum + ((items.filter (!p ·)).map f).sum = (items.map f).sum := by
  induction items <;> grind

theorem sum_times (items : List α) (f : α → Nat) (factor : Nat) :
    (items.map fun a => factor * f a).sum = factor * (items.map f).sum := by
  induction items <;> simp_all [Nat.mul_add]

theorem sum_sublist {part whole : List α} (h : part.Sublist whole) (f : α → Nat) :
    (part.map f).sum ≤ (whole.map f).sum := by
  induction h <;> grind

end Verified
