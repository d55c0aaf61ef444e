import Std.Data.TreeMap
import Verified.Findings
import Verified.Recount
import Verified.Units
/-!
# Finding a graph

Nothing here is proved or trusted, since the graph is tested afterwards. A need that falls in no node
of its layer gets a new one, whose interval is all the needs that lead to the same two nodes below.

The limits count nodes and bytes, and not seconds, so a bundle gets the same answer on every machine.
-/
namespace Verified

def mostNodes : Nat := 4000000
def mostBytesOfCounts : Nat := 1000000000

structure Floor where
  /-- The first is the need that is met. -/
  nodes : Array Node := #[⟨0, 0, 0, 0⟩]
  placeByMost : Std.TreeMap Nat Nat := ∅
  deriving Inhabited

structure Search where
  floors : Array Floor
  nodesLeft : Nat

def Floor.find? (floor : Floor) (need : Nat) : Option (Nat × Node) := do
  let (_, place) ← floor.placeByMost.getEntryGE? need
  let node := floor.nodes[place]!
  if node.least ≤ need then some (place, node) else none

def Floor.add (floor : Floor) (node : Node) : Floor :=
  { placeByMost := floor.placeByMost.insert node.most floor.nodes.size, nodes := floor.nodes.push node }

/-- The place of a need's node in the layer at this depth, and the node. `gaps` are those from there on. -/
def nodeFor (goal : Nat) (gaps : List Nat) (depth need : Nat) : EStateM Unit Search (Nat × Node) := do
  if need = 0 then return (0, ⟨0, 0, 0, 0⟩)
  match gaps with
  | [] => return (1, (topNodes goal [])[1]!)
  | gap :: rest =>
    if let some found := (← get).floors[depth]!.find? need then return found
    if (← get).nodesLeft = 0 then throw ()
    let (fixing, ifFixed) ← nodeFor goal rest (depth + 1) (need - gap)
    let (releasing, ifReleased) ← nodeFor goal rest (depth + 1) need
    let least := if ifFixed.isMet then ifReleased.least else max ifReleased.least (ifFixed.least + gap)
    let node := { least, most := min ifReleased.most (ifFixed.most + gap), fixing, releasing }
    let place := (← get).floors[depth]!.nodes.size
    modify fun ⟨floors, nodesLeft⟩ => ⟨floors.modify depth (·.add node), nodesLeft - 1⟩
    return (place, node)

/-- What `sweep` holds at once: the arrivals at each layer that it multiplies, of up to a digit a depth. -/
def bytesOfCounts (gap : Nat → Nat) (graph : Graph) : Nat :=
  let digitBytes := graph.count.log2 / 8 + 1
  let nextGaps := graph.layers.tail.map (some <| gap ·.feature) ++ [none]
  List.sum <| (graph.layers.zip nextGaps).mapIdx fun depth (layer, nextGap) =>
    if nextGap = some (gap layer.feature) then 0 else layer.nodes.size * depth * digitBytes

def sortByGap (width : Nat) (units : Units) : List Nat :=
  (List.range width).mergeSort (units.gap · ≥ units.gap ·)

def findGraph (effort : Nat) (units : Units) (order : List Nat) : Check Graph := do
  let tooLarge (enough : Nat) := s!"count, ffa: too large to recount; try --effort {enough}"
  let start : Search := ⟨.replicate order.length {}, mostNodes * effort⟩
  let .ok (root, _) search := nodeFor units.keepGoal (order.map units.gap) 0 units.keepGoal start
    | throw ⟨.unconfirmed, tooLarge (4 * effort)⟩
  let graph : Graph := ⟨order.zipWith (⟨·, ·.nodes⟩) search.floors.toList, root⟩
  let enough := bytesOfCounts units.gap graph / mostBytesOfCounts + 1
  need (enough ≤ effort) (tooLarge enough) .unconfirmed
  return graph

end Verified
