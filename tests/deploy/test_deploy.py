"""The files in deploy/, checked as far as that goes without a container engine or a running systemd."""

import asyncio
import getpass
import os
import re
import shlex
import shutil
import socket
import subprocess
import sys

import aiomqtt
import pytest

import zeitnot
from tests.support.bad_network import Link
from tests.support.commands import ROOT, until
from tests.support.mosquitto import Mosquitto
from zeitnot.bot.cli.main import main
from zeitnot.bot.player.config import PlaySection, read_setup
from zeitnot.bot.settings.file import ConfigFile

DEPLOY = ROOT / "deploy"
SECRETS = {"ZEITNOT_ACCESS_KEY": "key", "MQTT_BOTS_PASSWORD": "for-bots", "MQTT_OPERATOR_PASSWORD": "for-operator"}


@pytest.mark.parametrize("path", sorted(DEPLOY.glob("config/*.toml")), ids=lambda path: path.name)
def test_each_sample_is_valid_and_names_no_public_server(path):
    plan = read_setup(ConfigFile(path))
    assert (plan.play.ladder, plan.play.url in (None, "ws://127.0.0.1:8765")) == (path.stem, True)


def test_the_compose_file_is_valid_and_insists_on_its_secrets(program):
    command = [program("docker-compose", package="docker-compose"), "--env-file", DEPLOY / "env.example"]
    command += ["--file", DEPLOY / "compose.yaml", "--profile", "lichess", "config"]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | SECRETS)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("read_only: true") == 5
    assert "set it in .env" in subprocess.run(command, capture_output=True, text=True).stderr


def test_the_compose_files_bots_are_given_options_that_fit():
    lines = re.findall(r"command: play (.*)", (DEPLOY / "compose.yaml").read_text())
    assert len(lines) == 3
    for line in lines:
        words = [word.replace("/config/", f"{DEPLOY}/config/") for word in shlex.split(line)]
        given = main.get_command(None, "play").make_context("play", words).params
        file = ConfigFile(given["config"])
        file.override("play", **{key: given[key] for key in PlaySection.model_fields})
        file.override("policy", concurrency=given["concurrency"], max_think=given["max_think"])
        file.override("mqtt", url=given["mqtt"], tls_ca=given["mqtt_ca"], control=given["mqtt_control"])
        assert read_setup(file).mqtt.control


def test_the_systemd_units_are_valid(program, tmp_path):
    for unit in DEPLOY.glob("systemd/*"):
        (tmp_path / unit.name).write_text(unit.read_text().replace("/opt/zeitnot/bin/zeitnot", shutil.which("true")))
    units = [tmp_path / "zeitnot-server.service", tmp_path / "zeitnot-bot@ada.service"]
    done = subprocess.run([program("systemd-analyze", package="systemd"), "verify", *units], capture_output=True)
    assert (done.returncode, b"zeitnot" in done.stderr) == (0, False), done.stderr


async def test_the_brokers_setup_lets_bots_report_and_only_the_operator_command(program, tmp_path):
    broker = Mosquitto(program("mosquitto", package="mosquitto"), tmp_path)
    folder = shutil.copytree(DEPLOY / "mosquitto", tmp_path / "config")
    for file in folder.iterdir():
        text = file.read_text().replace("/tmp/", f"{tmp_path}/").replace("/mosquitto/config", str(folder))
        file.write_text(text.replace("listener 1883", f"user {getpass.getuser()}\nlistener {broker.port} 127.0.0.1"))
    await broker.launch(["sh", folder / "start.sh"], SECRETS | {"PATH": f"{os.environ['PATH']}:/usr/sbin"})
    try:
        async with (
            broker.overhearing(username="operator", password="for-operator") as (operator, heard),
            aiomqtt.Client("127.0.0.1", broker.port, username="bots", password="for-bots") as bot,
        ):
            for leaf in ("control", "start", "move", "incident", "result", "status"):
                await bot.publish(f"zeitnot/ada/{leaf}", "{}", qos=1)
            await until(lambda: heard("status"))
            assert [len(heard(leaf)) for leaf in ("control", "start", "move", "incident", "result")] == [0, 1, 1, 1, 1]
            await bot.subscribe("zeitnot/ada/control")
            await operator.publish("zeitnot/ada/control", "pause")
            assert (await anext(bot.messages)).payload == b"pause"
        with pytest.raises(aiomqtt.MqttError, match="authorized"):
            await aiomqtt.Client("127.0.0.1", broker.port).__aenter__()
    finally:
        broker.stop()


def test_the_health_check_tells_the_living_from_the_dead(tmp_path):
    def is_healthy():
        env = {"ZEITNOT_HEALTH_FILE": str(file), "ZEITNOT_HEALTH_PORT": str(server.getsockname()[1])}
        return subprocess.run([sys.executable, "-S", DEPLOY / "container/healthcheck.py"], env=env).returncode == 0

    file = tmp_path / "alive"
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        assert not is_healthy()
        server.listen()
        assert is_healthy()
        file.touch()
        assert is_healthy()
        os.utime(file, (0, 0))
        assert not is_healthy()


@pytest.mark.skipif(os.name == "nt", reason="it runs in a Linux container")
async def test_a_refused_token_is_tried_once_and_keeps_the_container_from_restarting():
    async with zeitnot.serve(port=0, access_key="the right key") as server, Link(server.url) as link:
        command = [sys.executable, DEPLOY / "container/unattended.py", "play", link.url]
        env = os.environ | {"ZEITNOT_ACCESS_KEY": "a wrong key"}
        wrapper = await asyncio.create_subprocess_exec(*command, stderr=subprocess.PIPE, env=env)
        try:
            log = await wrapper.stderr.readuntil(b"Not trying again")
        finally:
            wrapper.terminate()
        assert (await wrapper.wait(), link.connections, b"refused" in log, b"a wrong key" in log) == (3, 1, True, False)
