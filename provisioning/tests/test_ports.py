import socket

from watz_provisioning.ports import free_port


def test_port_is_not_offered_twice_and_a_server_can_take_it():
    # Chance alone would repeat about six of them.
    ports = [free_port() for _ in range(300)]
    assert len(set(ports)) == len(ports)
    with socket.create_server(("127.0.0.1", ports[0])):
        assert free_port(ports[0]) not in ports
    assert free_port(ports[0]) == ports[0]
