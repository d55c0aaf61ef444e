import Verified.Digits
import Verified.Layers
import Verified.Tally
/-!
# Counting the paths of a graph in layers

One pass from the top counts the paths that *arrive* at each node, and one from the bottom those that
*finish* from it. A set holds a feature if its path takes a fixing edge out of that feature's layer,
so the number of those is a sum over these edges, of arrivals at the start times finishes from the end.
Neighbouring features with equal gaps have equal counts, which saves most of the products.
-/
namespace Verified
open List

def sumBelow (size : Nat) (f : Nat → Nat) : Nat := ((range size).map f).sum

section
variable (gap : Nat → Nat) (goal base : Nat)

def finishingAbove (nodes : Array Node) (below : Array Nat) : Array Nat :=
  nodes.map fun node =>
    if node.isMet then 1 else base * below[node.fixing]! + below[node.releasing]!

def finishing : List Layer → Array Nat
  | [] => #[1, 0]
  | layer :: rest => finishingAbove base layer.nodes (finishing rest)

def passOn (node : Node) (paths : Nat) (below : Array Nat) : Array Nat :=
  if node.isMet then below
  else (below.modify node.fixing (· + base * paths)).modify node.releasing (· + paths)

def arrivingBelow (nodes : Array Node) (arriving : Array Nat) (width : Nat) : Array Nat :=
  (range nodes.size).foldl (fun below place => passOn base nodes[place]! arriving[place]! below)
    (.replicate width 0)

def throughFixing (nodes : Array Node) (arriving below : Array Nat) : Nat :=
  base * sumBelow nodes.size fun place =>
    if nodes[place]!.isMet then 0 else arriving[place]! * below[nodes[place]!.fixing]!

/-- Both passes: what finishes from each top node, and for each feature the paths that fix it.
Each branch makes its own recursive call, so that the first lets go of `arriving` before it descends. -/
def sweep : List Layer → Array Nat → Array Nat × List Nat
  | [], _ => (#[1, 0], [])
  | layer :: rest, arriving =>
    let next := arrivingBelow base layer.nodes arriving (topNodes goal rest).size
    if rest.head?.any (gap ·.feature = gap layer.feature) then
      let (below, holdings) := sweep rest next
      (finishingAbove base layer.nodes below, holdings.headD 0 :: holdings)
    else
      let (below, holdings) := sweep rest next
      (finishingAbove base layer.nodes below, throughFixing base layer.nodes arriving below :: holdings)

/-- The sum, over the paths that arrive at these nodes, of some value of the need that is left. -/
def overArrivals (nodes : Array Node) (arriving : Array Nat) (value : Nat → Nat) : Nat :=
  sumBelow nodes.size fun place => arriving[place]! * value nodes[place]!.most

noncomputable def packedHolding (order : List Nat) (i need : Nat) : Nat :=
  packed base (holding i (ways gap order need))

end
variable {gap : Nat → Nat} {goal base : Nat}

/-! ## How the ways that hold a feature divide -/

@[simp] theorem packedHolding_met (order : List Nat) (i : Nat) : packedHolding gap base order i 0 = 0 := by
  simp [packedHolding, holding, packed]

theorem packed_ways {i need : Nat} {rest : List Nat} (unmet : need ≠ 0) :
    packed base (ways gap (i :: rest) need) =
      base * packed base (ways gap rest (need - gap i)) + packed base (ways gap rest need) := by
  simp [ways, unmet, packed_append, packed_map_cons]

theorem packedHolding_own {i need : Nat} {rest : List Nat} (unmet : need ≠ 0) (fresh : i ∉ rest) :
    packedHolding gap base (i :: rest) i need = base * packed base (ways gap rest (need - gap i)) := by
  have none : (ways gap rest need).filter (i ∈ ·) = [] :=
    filter_eq_nil_iff.mpr fun set h => by have := (ways_subset h).subset; grind
  simp [packedHolding, holding, ways, unmet, none, packed_map_cons, filter_eq_self.mpr]

theorem packedHolding_later {i j need : Nat} {rest : List Nat} (unmet : need ≠ 0) (other : j ≠ i) :
    packedHolding gap base (i :: rest) j need =
      base * packedHolding gap base rest j (need - gap i) + packedHolding gap base rest j need := by
  simp [packedHolding, holding, ways, unmet, other, filter_map, Function.comp_def, packed_append,
    packed_map_cons]

theorem packedHolding_equal_gaps {i j : Nat} {rest : List Nat} (same : gap j = gap i)
    (distinct : (i :: j :: rest).Nodup) :
    packedHolding gap base (i :: j :: rest) i = packedHolding gap base (i :: j :: rest) j := by
  funext need
  by_cases unmet : need = 0
  · simp [unmet]
  rw [packedHolding_own unmet (by grind), packedHolding_later unmet (by grind),
    packedHolding_own unmet (by grind), same]
  by_cases thenMet : need - gap i = 0
  · simp [thenMet]
  · rw [packedHolding_own thenMet (by grind), packed_ways thenMet, same, Nat.mul_add]

/-! ## The pass from the top -/

theorem sumBelow_succ (size : Nat) (f : Nat → Nat) : sumBelow (size + 1) f = sumBelow size f + f size := by
  simp [sumBelow, range_succ]

theorem sumBelow_congr {size : Nat} {f g : Nat → Nat} (h : ∀ place < size, f place = g place) :
    sumBelow size f = sumBelow size g := by
  rw [sumBelow, map_congr_left fun place isPlace => h place (mem_range.mp isPlace), sumBelow]

theorem overArrivals_none (nodes : Array Node) (value : Nat → Nat) :
    overArrivals nodes (.replicate nodes.size 0) value = 0 := by
  rw [overArrivals, sumBelow_congr (g := fun _ => 0) (by simp +contextual)]
  simp [sumBelow, map_const']

theorem overArrivals_add {nodes : Array Node} {arriving : Array Nat} {place : Nat} (paths : Nat)
    (value : Nat → Nat) (sized : arriving.size = nodes.size) (exists_ : place < nodes.size) :
    overArrivals nodes (arriving.modify place (· + paths)) value =
      overArrivals nodes arriving value + paths * value nodes[place]!.most := by
  suffices ∀ size ≤ nodes.size,
      sumBelow size (fun k => (arriving.modify place (· + paths))[k]! * value nodes[k]!.most) =
        sumBelow size (fun k => arriving[k]! * value nodes[k]!.most) +
          if place < size then paths * value nodes[place]!.most else 0 by
    simpa only [overArrivals, exists_, if_true] using this _ (Nat.le_refl _)
  intro size bound
  induction size with
  | zero => simp [sumBelow]
  | succ size ih =>
    have : (arriving.modify place (· + paths))[size]! =
        arriving[size]! + if place = size then paths else 0 := by grind
    rw [sumBelow_succ, sumBelow_succ, ih (by omega), this, Nat.add_mul]
    by_cases place = size <;> grind

/-- If a value divides over each node's edges, then it has the same sum over the arrivals below. -/
theorem overArrivals_below {nodes below : Array Node} {arriving : Array Nat} {above value : Nat → Nat}
    (ofMet : above 0 = 0)
    (divides : ∀ node ∈ nodes, node.most ≠ 0 →
      node.fixing < below.size ∧ node.releasing < below.size ∧
      above node.most = base * value below[node.fixing]!.most + value below[node.releasing]!.most) :
    overArrivals below (arrivingBelow base nodes arriving below.size) value =
      overArrivals nodes arriving above := by
  let passed (size : Nat) := (range size).foldl
    (fun next place => passOn base nodes[place]! arriving[place]! next) (.replicate below.size 0)
  suffices ∀ size ≤ nodes.size, (passed size).size = below.size ∧ overArrivals below (passed size) value =
      sumBelow size fun place => arriving[place]! * above nodes[place]!.most from
    (this _ (Nat.le_refl _)).2
  intro size bound
  induction size with
  | zero => simp [passed, overArrivals_none, sumBelow]
  | succ size ih =>
    obtain ⟨sized, ih⟩ := ih (by omega)
    have step : passed (size + 1) = passOn base nodes[size]! arriving[size]! (passed size) := by
      simp only [passed, range_succ, foldl_append, foldl_cons, foldl_nil]
    have divides := divides nodes[size]! (by grind)
    rw [step, sumBelow_succ, ← ih, passOn, Node.isMet]
    generalize nodes[size]! = node at *
    by_cases met : node.most = 0
    · simp [met, ofMet, sized]
    obtain ⟨fixing, releasing, divides⟩ := divides met
    simp only [met, decide_false, Bool.false_eq_true, if_false, Array.size_modify, sized, true_and]
    rw [overArrivals_add _ _ (by simpa) releasing, overArrivals_add _ _ sized fixing, divides]
    grind

/-! ## The pass from the bottom, and both together -/

theorem finishing_eq {layers : List Layer} (valid : areValid gap goal layers) :
    finishing base layers =
      (topNodes goal layers).map fun node => packed base (ways gap (orderOf layers) node.most) := by
  induction layers with
  | nil => simp [finishing, topNodes, orderOf, ways, packed]
  | cons layer rest ih =>
    obtain ⟨nodesValid, valid⟩ := areValid_cons valid
    rw [finishing, ih valid]
    refine Array.map_congr_left fun node isNode => ?_
    by_cases met : node.most = 0
    · simp [Node.isMet, met, packed]
    obtain ⟨fixing, releasing, ifFixed, ifReleased⟩ := Node.edges valid (nodesValid node isNode) met
    rw [show orderOf (layer :: rest) = layer.feature :: orderOf rest from rfl, packed_ways met,
      ifFixed, ifReleased]
    simp [Node.isMet, met, fixing, releasing]

theorem sweep_finishing (layers : List Layer) (arriving : Array Nat) :
    (sweep gap goal base layers arriving).1 = finishing base layers := by
  induction layers generalizing arriving <;> grind [sweep, finishing]

theorem throughFixing_eq {layer : Layer} {rest : List Layer} (valid : areValid gap goal (layer :: rest))
    (fresh : layer.feature ∉ orderOf rest) (arriving : Array Nat) :
    throughFixing base layer.nodes arriving (finishing base rest) =
      overArrivals layer.nodes arriving
        (packedHolding gap base (layer.feature :: orderOf rest) layer.feature) := by
  obtain ⟨nodesValid, valid⟩ := areValid_cons valid
  rw [throughFixing, sumBelow, ← sum_times, finishing_eq valid]
  refine sumBelow_congr fun place isPlace => ?_
  have isValid := nodesValid layer.nodes[place]! (by grind)
  generalize layer.nodes[place]! = node at *
  by_cases met : node.most = 0
  · simp [Node.isMet, met]
  obtain ⟨fixing, -, ifFixed, -⟩ := Node.edges valid isValid met
  rw [packedHolding_own met fresh, ifFixed]
  simp [Node.isMet, met, fixing, Nat.mul_left_comm]

theorem sweep_holdings {layers : List Layer} (valid : areValid gap goal layers)
    (distinct : (orderOf layers).Nodup) (arriving : Array Nat) :
    (sweep gap goal base layers arriving).2 = (orderOf layers).map fun i =>
      overArrivals (topNodes goal layers) arriving (packedHolding gap base (orderOf layers) i) := by
  induction layers generalizing arriving with
  | nil => rfl
  | cons layer rest ih =>
    obtain ⟨nodesValid, restValid⟩ := areValid_cons valid
    have order : orderOf (layer :: rest) = layer.feature :: orderOf rest := rfl
    rw [order] at distinct ⊢
    obtain ⟨fresh, restDistinct⟩ := nodup_cons.mp distinct
    have later :
        (sweep gap goal base rest
          (arrivingBelow base layer.nodes arriving (topNodes goal rest).size)).2 =
        (orderOf rest).map fun i =>
          overArrivals layer.nodes arriving (packedHolding gap base (layer.feature :: orderOf rest) i) := by
      rw [ih restValid restDistinct]
      refine map_congr_left fun i isLater => overArrivals_below (by simp) fun node isNode unmet => ?_
      obtain ⟨fixing, releasing, ifFixed, ifReleased⟩ := Node.edges restValid (nodesValid node isNode) unmet
      refine ⟨fixing, releasing, ?_⟩
      rw [packedHolding_later unmet (by grind)]
      simp only [packedHolding, ifFixed, ifReleased]
    simp only [sweep, later, sweep_finishing, map_cons]
    split
    · obtain _ | ⟨next, others⟩ := rest
      · simp_all
      · have same : gap next.feature = gap layer.feature := by simp_all
        simp only [orderOf, map_cons] at distinct ⊢
        simp [topNodes, packedHolding_equal_gaps same distinct]
    · rw [throughFixing_eq valid fresh]
      rfl

end Verified
