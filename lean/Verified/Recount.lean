import Verified.Paths
/-!
# The layered recount

For a row whose AXps are too many to list, a valid graph gives their number, and the number of each
size that hold each feature. `recount_isOf` is the third argument.
-/
namespace Verified
open List

/-- `root` is the place in the first layer of the node whose need is the whole goal. -/
structure Graph where
  layers : List Layer
  root : Nat

variable (gap : Nat → Nat) (goal width : Nat) (graph : Graph)

def Graph.isValid : Bool :=
  let order := orderOf graph.layers
  order.isPerm (range width) && (order.map gap).Pairwise (· ≥ ·) && areValid gap goal graph.layers &&
    spans (topNodes goal graph.layers) graph.root goal goal

def Graph.count : Nat := (finishing 1 graph.layers)[graph.root]!

/-- No size has more AXps than there are in all, so one more than that is a safe base. -/
def recount : Tally :=
  let count := graph.count
  let base := count + 1
  let start := (Array.replicate (topNodes goal graph.layers).size 0).modify graph.root (· + 1)
  let holdings := (orderOf graph.layers).zip (sweep gap goal base graph.layers start).2
  let byFeature := (Array.range width).map fun i => (holdings.lookup i).getD 0
  { count, sums := fun weight => byFeature.map (weighDigits base weight (width + 1) 0) }

variable {gap goal width graph}

theorem sum_reaching_perm {left right : List Nat} (h : left ~ right) (f : List Nat → Rat)
    (ofSets : ∀ s t, s ~ t → f s = f t) :
    ((reaching gap goal left).map f).sum = ((reaching gap goal right).map f).sum := by
  simp only [reaching_eq_filter, sum_filter]
  exact sum_subsets_perm h _ fun s t same => by rw [isMinimal_perm same, ofSets s t same]

theorem lookup_zip_map {order : List Nat} {i : Nat} (f : Nat → Nat) (h : i ∈ order) :
    (order.zip (order.map f)).lookup i = some (f i) := by
  induction order with
  | nil => contradiction
  | cons j rest ih => rw [map_cons, zip_cons_cons, lookup_cons]; grind

theorem recount_of_order (valid : graph.isValid gap goal width) :
    (recount gap goal width graph).IsOf width (reaching gap goal (orderOf graph.layers)) := by
  simp only [Graph.isValid, Bool.and_eq_true, decide_eq_true_eq, isPerm_iff, pairwise_map] at valid
  obtain ⟨⟨⟨perm, descends⟩, valid⟩, atRoot⟩ := valid
  have hasRoot : graph.root < (topNodes goal graph.layers).size := by grind [spans]
  rw [← ways_eq_reaching descends, ways_of_spans valid atRoot]
  have count : graph.count =
      (ways gap (orderOf graph.layers) (topNodes goal graph.layers)[graph.root]!.most).length := by
    simp [Graph.count, finishing_eq valid, hasRoot, packed_one]
  refine ⟨count, fun weight i isFeature => ?_⟩
  have isInOrder := perm.mem_iff.mpr (mem_range.mpr isFeature)
  simp only [recount, sweep_holdings valid (perm.nodup_iff.mpr nodup_range)]
  rw [getElem!_pos _ i (by simpa)]
  simp only [Array.getElem_map, Array.getElem_range, lookup_zip_map _ isInOrder, Option.getD_some]
  rw [overArrivals_add _ _ (by simp) hasRoot, overArrivals_none, Nat.zero_add, Nat.one_mul]
  refine weighDigits_packed weight (count ▸ Nat.lt_succ_of_le (length_filter_le ..)) fun set isOne => ?_
  have := (ways_subset (mem_filter.mp isOne).1).length_le
  have := perm.length_eq
  grind

/-- **A valid graph gives the tally of the minimal sets that reach the goal.** -/
theorem recount_isOf (valid : graph.isValid gap goal width) :
    (recount gap goal width graph).IsOf width (reaching gap goal (range width)) := by
  obtain ⟨count, sums⟩ := recount_of_order valid
  have perm : orderOf graph.layers ~ range width := isPerm_iff.mp (by grind [Graph.isValid])
  have reorder := sum_reaching_perm (gap := gap) (goal := goal) perm
  refine ⟨count.trans ?_, fun weight i isFeature => (sums weight i isFeature).trans ?_⟩
  · simpa [sum_ones] using reorder (fun _ => 1) (by simp)
  · simp only [holding, sum_filter]
    exact reorder _ fun s t same => by simp [same.mem_iff, same.length_eq]

end Verified
