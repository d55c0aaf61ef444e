import Verified.Sums
/-!
# Subsets

`subsets` really lists every subset once, and the order of the whole does not matter to a sum over them.
-/
namespace Verified
open List

theorem mem_subsets {set whole : List Nat} : set ∈ subsets whole ↔ set <+ whole := by
  induction whole generalizing set with
  | nil => simp [subsets]
  | cons i rest ih => simp only [subsets, mem_append, mem_map, sublist_cons_iff]; grind

theorem nodup_subsets {whole : List Nat} (distinct : whole.Nodup) : (subsets whole).Nodup := by
  induction whole with
  | nil => simp [subsets]
  | cons i rest ih =>
    obtain ⟨fresh, distinct⟩ := nodup_cons.mp distinct
    refine nodup_append.mpr ⟨(ih distinct).map _ (by simp), ih distinct, ?_⟩
    rintro _ withIt set without rfl
    obtain ⟨others, -, rfl⟩ := mem_map.mp withIt
    exact fresh ((mem_subsets.mp without).subset mem_cons_self)

theorem filter_mem_of_sublist {set whole : List Nat} (h : set <+ whole) (distinct : whole.Nodup) :
    whole.filter (· ∈ set) = set := by
  induction h with
  | slnil => rfl
  | cons i h ih => have := h.subset; grind
  | @cons_cons set whole i h ih =>
    obtain ⟨fresh, distinct⟩ := nodup_cons.mp distinct
    have : whole.filter (· ∈ i :: set) = whole.filter (· ∈ set) := filter_congr (by grind)
    grind

theorem sublist_of_subset {part set whole : List Nat} (distinct : whole.Nodup)
    (hPart : part <+ whole) (hSet : set <+ whole) (within : part ⊆ set) : part <+ set := by
  have := hPart.filter (· ∈ set)
  rwa [filter_mem_of_sublist hSet distinct, filter_eq_self.mpr (by simpa using fun _ h => within h)] at this

theorem mem_minimalSets {property : List Nat → Prop} {set whole : List Nat} :
    set ∈ minimalSets property whole ↔
      set <+ whole ∧ property set ∧ ∀ part, part <+ set → property part → part = set := by
  simp [minimalSets, mem_subsets]

theorem nodup_minimalSets (property : List Nat → Prop) {whole : List Nat} (distinct : whole.Nodup) :
    (minimalSets property whole).Nodup :=
  (nodup_subsets distinct).filter _

theorem minimalSets_congr {p q : List Nat → Prop} {whole : List Nat}
    (h : ∀ set, set <+ whole → (p set ↔ q set)) : minimalSets p whole = minimalSets q whole := by
  refine filter_congr fun set isSubset => ?_
  have ofSet := mem_subsets.mp isSubset
  have ofPart := fun part (isPart : part <+ set) => h part (isPart.trans ofSet)
  rw [Bool.eq_iff_iff]
  simp only [decide_eq_true_eq, mem_subsets]
  grind

theorem sum_subsets_perm {left right : List Nat} (h : left ~ right) (f : List Nat → Rat)
    (ofSets : ∀ s t, s ~ t → f s = f t) :
    ((subsets left).map f).sum = ((subsets right).map f).sum := by
  induction h generalizing f with
  | nil => rfl
  | cons i _ ih =>
    have withIt := ih (fun set => f (i :: set)) fun s t h => ofSets _ _ (h.cons i)
    simp [subsets, Function.comp_def, withIt, ih f ofSets]
  | swap i j rest =>
    have swapped (set) : f (j :: i :: set) = f (i :: j :: set) := ofSets _ _ (.swap i j set)
    simp only [subsets, map_append, map_map, Function.comp_def, sum_append, swapped]
    grind
  | trans _ _ first second => rw [first f ofSets, second f ofSets]

theorem Model.nodup_features (model : Model) : model.features.Nodup := nodup_range

end Verified
