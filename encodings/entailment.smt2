; expect: unsat unsat sat
(set-logic QF_LRA)
(declare-const t0 Real) (declare-const s0 Bool) (assert (>= t0 0)) (assert (=> s0 (>= t0 45)))
(declare-const t1 Real) (declare-const s1 Bool) (assert (>= t1 (- 30))) (assert (=> s1 (>= t1 (- 6))))
(declare-const t2 Real) (declare-const s2 Bool) (assert (>= t2 (- 15))) (assert (=> s2 (>= t2 10)))
(assert (<= (+ (- 10) t0 t1 t2) 0))
(check-sat-assuming (s0 s1))
(check-sat-assuming (s0 s2))
(check-sat-assuming (s1 s2))
