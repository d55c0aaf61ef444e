import Verified.Ways
/-!
# A graph in layers, whose paths are the ways to meet a need

There is a layer for each feature. A node stands for an interval of needs that all leave the same
ways open, and has an edge to the layer below for fixing the feature and one for releasing it.
It is *valid* if its needs, after each choice, lie within those of the node that the edge leads to.

That test is local, so it does not matter how the graph was found.
-/
namespace Verified

structure Node where
  least : Nat
  most : Nat
  fixing : Nat
  releasing : Nat
  deriving Inhabited

structure Layer where
  feature : Nat
  nodes : Array Node

def orderOf (layers : List Layer) : List Nat := layers.map (·.feature)

/-- The nodes of the first layer. After the last feature, a need is met or it never will be. -/
def topNodes (goal : Nat) : List Layer → Array Node
  | [] => #[⟨0, 0, 0, 0⟩, ⟨1, goal + 1, 0, 0⟩]
  | layer :: _ => layer.nodes

def Node.isMet (node : Node) : Bool := node.most = 0

def spans (nodes : Array Node) (place least most : Nat) : Bool :=
  place < nodes.size && nodes[place]!.least ≤ least && most ≤ nodes[place]!.most

def Node.isValid (node : Node) (gap : Nat) (below : Array Node) : Bool :=
  node.isMet ||
    0 < node.least && node.least ≤ node.most &&
    spans below node.fixing (node.least - gap) (node.most - gap) &&
    spans below node.releasing node.least node.most

def areValid (gap : Nat → Nat) (goal : Nat) : List Layer → Bool
  | [] => true
  | layer :: rest =>
    let below := topNodes goal rest
    let own := gap layer.feature
    layer.nodes.all (·.isValid own below) && areValid gap goal rest

variable {gap : Nat → Nat} {goal : Nat}

theorem areValid_cons {layer : Layer} {rest : List Layer} (h : areValid gap goal (layer :: rest)) :
    (∀ node ∈ layer.nodes, node.isValid (gap layer.feature) (topNodes goal rest)) ∧
      areValid gap goal rest := by
  simpa only [areValid, Bool.and_eq_true, Array.all_eq_true'] using h

/-- All the needs of a node leave the same ways open. -/
theorem ways_of_spans {layers : List Layer} (valid : areValid gap goal layers) {place need : Nat}
    (h : spans (topNodes goal layers) place need need) :
    ways gap (orderOf layers) need = ways gap (orderOf layers) (topNodes goal layers)[place]!.most := by
  induction layers generalizing place need with
  | nil =>
    match place with
    | 0 | 1 | _ + 2 => simp [spans, topNodes] at h <;> grind [topNodes, orderOf, ways]
  | cons layer rest ih =>
    obtain ⟨nodesValid, valid⟩ := areValid_cons valid
    rw [topNodes] at h ⊢
    simp only [spans, Bool.and_eq_true, decide_eq_true_eq] at h
    have isValid := nodesValid layer.nodes[place]! (by grind)
    generalize layer.nodes[place]! = node at *
    by_cases met : node.most = 0
    · rw [show need = node.most by omega]
    simp only [Node.isValid, Node.isMet, met, decide_false, Bool.false_or] at isValid
    have fixing (n) := ih valid (place := node.fixing) (need := n - gap layer.feature)
    have releasing (n) := ih valid (place := node.releasing) (need := n)
    simp only [orderOf, List.map_cons, ways] at *
    rw [fixing need, fixing node.most, releasing need, releasing node.most] <;> grind [spans]

/-- The ways from a node are those from the two nodes that its edges lead to. -/
theorem Node.edges {node : Node} {own : Nat} {rest : List Layer} (valid : areValid gap goal rest)
    (isValid : node.isValid own (topNodes goal rest)) (unmet : node.most ≠ 0) :
    let below := topNodes goal rest
    node.fixing < below.size ∧ node.releasing < below.size ∧
      ways gap (orderOf rest) (node.most - own) = ways gap (orderOf rest) below[node.fixing]!.most ∧
      ways gap (orderOf rest) node.most = ways gap (orderOf rest) below[node.releasing]!.most := by
  simp only [Node.isValid, Node.isMet, unmet, decide_false, Bool.false_or] at isValid
  refine ⟨?_, ?_, ways_of_spans valid ?_, ways_of_spans valid ?_⟩ <;> grind [spans]

end Verified
