"""The standalone checker of an xlcverify bundle. It needs Python 3.9 or later, and nothing else.

    python -I check.py BUNDLE [--model YOUR_MODEL.json] [--rows YOUR_ROWS.csv] [--effort N]
    python -I check.py BUNDLE_OF_PROPERTIES [--model YOUR_MODEL.json] [--same-as YOUR_OTHER.json]

What acceptance means

    Exit 0 means that every claim in results.jsonl is true of the model in model.json and the rows
    in rows.jsonl, and answers what the manifest's options say was asked. Each claim is derived
    again here in exact arithmetic, with no solver and no tolerance. With --model, the model is
    yours. With --rows, the rows and their ids are your file's, and the bundle's stated selection
    accounts for every row that it leaves out. Also, report.html shows just these claims ("page").

    Exit 1 means that a claim is false, 2 that the bundle is malformed or holds a row that is an
    error, and 3 that nothing was found false but something could not be confirmed. Where that is
    for a limit on work or memory, --effort N allows N times as much ("effort").

The terms

    A set of features is *sufficient* if every point of the domain that agrees with the row on
    them gets the row's class. An *AXp* is a sufficient set with no feature to spare. A *CXp* is a
    set whose release allows another class, with no feature to spare. A feature's *FFA* is the
    share of the AXps that hold it. The *domain* is the model's, widened for a row that lies beyond it.
    Linked columns are one feature, and a derived column is none ("views"). If the options have a
    policy, every claim is about the model without its links and exclusions.

The argument

    1. In a binary additive model, a set is sufficient exactly if its features' gaps reach a goal
       ("binary").
    2. So a sum and a minimum decide whether each listed set is an AXp or a CXp ("explanations").
    3. The bundle's certificate divides all the sets of features into cases, and in each case a
       listed set rules out any unlisted one. So the lists are complete ("completeness").
    4. A list that is correct, complete and free of repeats is the set of all AXps, so counting in
       it gives the true FFA ("attribution").
    5. A *counted* row has too many AXps to list. They are the paths of a graph that is built here
       from the gaps ("layers"), and counting those gives the true FFA ("path_counts").

Properties

    A bundle of `xlcverify prove` has no rows. Exit 0 then means that each property, which is written
    out as it is checked, holds at every point of the model's domain, with no bound widened. One
    that fails gives exit 1, once its counterexample is confirmed, and one that was left open gives 3.

    1. A property fails exactly if some points meet all the inequalities of a case ("questions").
    2. The evidence divides the domain into boxes, and no point can be lost in that ("boxes").
    3. In each box, a weighted sum of the inequalities is bounded, and falls short ("case_splits").

What stays trusted

    This file and Python. Also that the bundle's model and rows are yours, unless you give --model
    and --rows, and in any case that the model file describes the classifier that you run. The
    program that wrote the bundle is not trusted, and neither are its solvers, its certificates or
    the hashes. So is that the report's code, of which only the hash is checked, shows its data truly.
    This file does not read proofs/. Text that is only for people, such as the words of a warning, of
    a reason or on a property's domain, or the names of files, of a method and of its oracles, is not
    checked. Nor are the figures that say by how much a property fails.
"""
