"""An id that breaks the rule spoils only itself, however it got into the graph or a model."""

import pytest

import trustgraph as tg
from trustgraph.core.ids import IdIndex

BAD = ["x" * 1001, "\u091c\u093c" * 501, "", "a\0b"]


def test_an_id_that_grows_past_the_limit_is_refused(example, database):
    before = database.everything()
    with pytest.raises(tg.LimitError):
        example.trust("ann", "\u095b" * 501)
    assert database.everything() == before


def test_all_else_works_beside_bad_ids_and_they_can_be_forgotten(example, database, tmp_path):
    def answers():
        example.infer("sparse")
        example.save_model(tg.Recommender(factors=4).fit(example.matrices()))
        example.export(edges=tmp_path / "e.csv", ratings=tmp_path / "r.csv", overwrite=True)
        tables = example.standing(), example.recommend(), example.explain("ann", "di").paths
        return [table.round(3).to_csv() for table in tables], [file.read_text() for file in sorted(tmp_path.iterdir())]

    before = answers()
    for id in BAD:
        database.write([("ann", id, 1), (id, "bo", -1)])
        database.run(
            "MATCH (bad:User {id: $id}), (ann:User {id: 'ann'}) SET bad:TrustgraphBanned:TrustgraphAnchor "
            "CREATE (ann)-[:RATED {rating: 5}]->(:Item {id: $id})",
            id=id,
        )
    assert answers() == before
    status = example.status()
    assert status.unreadable_ids == 2 * len(BAD) and "too long" in status.unreadable_examples[0]
    assert all(example.forget(id).node_deleted for id in BAD) and not example.status().unreadable_ids
    for id in (*BAD, "\ud800"):
        with pytest.raises(tg.InputError):
            example.forget(id)


def test_a_model_that_holds_a_bad_id_is_served_and_can_forget_it(example, model_file):
    model = tg.Recommender(factors=4).fit(example.matrices())
    model.adopt(IdIndex([*model.users.ids[:-1], BAD[1]]), model.items, model.state)
    model.save(model_file)
    assert len(example.recommend("ann", 3)) == 3
    assert example.forget(BAD[1]).model == model_file and BAD[1] not in tg.load_model(model_file).users


@pytest.mark.parametrize("name", ["recommender", "popularity"])
def test_what_the_graph_has_lost_is_in_no_list(example, database, name):
    example.rate("late", "Late film", 5)
    example.save_model(tg.make_model(name).fit(example.matrices()))
    database.run("MATCH (n) WHERE n.id IN ['late', 'Late film'] DETACH DELETE n")
    items = set(example.recommend(["ann", None], 100, on_unknown="popular")["item"])
    assert items == set(example.matrices().items)
    database.empty()
    assert example.recommend([None], on_unknown="popular").empty
