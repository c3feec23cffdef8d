from prometheus_client.parser import text_string_to_metric_families


def test_what_only_grows_is_a_counter_and_no_label_holds_what_a_caller_wrote(service):
    for path in ("/v1/secret", "/console/secret", "/console/static/secret", "/v1/trusted?user=secret"):
        service.ask("GET", path)
    text = service.ask("GET", "/metrics").text
    kinds = {
        family.name.removeprefix("trustgraph_"): family.type
        for family in text_string_to_metric_families(text)
        if family.name.startswith("trustgraph_") and not family.name.endswith("_created")
    }
    gauges = "trust_inf_lag_seconds", "memory_lag_seconds", "neo4j_up", "model_loaded", "users"
    assert kinds == {"alerts": "counter", "requests": "counter", "request_seconds": "histogram"} | dict.fromkeys(
        gauges, "gauge"
    )
    assert "secret" not in text
