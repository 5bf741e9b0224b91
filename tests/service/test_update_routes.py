def test_an_update_is_queued_with_its_options_and_can_be_cancelled(service):
    update = service.call("POST", "/v1/updates", {"strategies": ["template", "template"], "replay_ratio": 0.5})
    assert update["options"] == {"strategies": ["template"], "replay_ratio": 0.5, "forced": True}
    assert (update["status"], update["progress"], update["version"]) == ("queued", 0, None)
    assert service.call("POST", f"/v1/updates/{update['id']}/cancel")["status"] == "cancelled"
    assert [listed["id"] for listed in service.call("GET", "/v1/updates")["items"]] == [update["id"]]


def test_a_finished_update_shows_its_report_losses_and_examples(service):
    update = service.call("GET", f"/v1/updates/{service.train()}")
    assert (update["status"], update["version"], update["losses"]) == ("activated", 1, [[0.5, 1.25]])
    assert update["report"] == {"summary": ["Nothing got worse."]}
    [example] = service.call("GET", f"/v1/updates/{update['id']}/examples")["items"]
    assert example["reply"] == "It is <1>."
    assert service.admin.post(f"/v1/updates/{update['id']}/cancel").status_code == 409


def test_rolling_back_and_activating_change_the_version_that_answers(service):
    assert service.admin.post("/v1/versions/rollback").status_code == 409
    service.train()
    service.train()
    assert service.call("POST", "/v1/versions/rollback")["id"] == service.ask("hello")["model_version"] == 1
    assert service.call("POST", "/v1/versions/rollback", {"to": 0})["id"] == 0
    assert service.call("POST", "/v1/versions/2/activate")["active"]
    versions = service.call("GET", "/v1/versions")["items"]
    assert sorted((v["id"], v["parent"], v["active"]) for v in versions) == [
        (0, None, False),
        (1, 0, False),
        (2, 1, True),
    ]
    assert service.admin.post("/v1/versions/9/activate").status_code == 404
