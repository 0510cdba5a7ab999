"""The examples that `--help` shows. A command or action shows the lines that start with it."""

FIRST_STEPS = """\
watz new hello --lang rust
watz run hello --secret default=model.bin
watz push hello --app hello --to all --wait
""".splitlines()

EXAMPLES = """\
watz demo
watz dev up --boards 2
watz dev feed readings.csv
watz dev down
watz new hello
watz new classifier --lang rust
watz build
watz build hello -o out/hello.wasm
watz run hello --watch --secret default=model.bin
watz run hello.wasm --on board -- --verbose
watz inspect hello.wasm
watz inspect hello --json
watz push hello --app hello --to all --wait
watz push hello.wasm --app hello --to lab -- --verbose
watz push hello --app hello --to all --waves 1,10% --soak 30m --approval
watz rollout list --app hello
watz rollout rollback 12
watz app restart hello --to gate-7 --wait
watz app set hello --to all --label site=Bern --env LEVEL=debug
watz release retire hello 3fa9c2d1
watz release minimum hello 3
watz secret set hello default model.bin
watz secret set hello default model.bin --to all --waves 5% --wait
watz secret grant hello default lab
watz secret lease hello default 24h
watz logs hello --follow
watz reader add hello reader-keys
watz volume reset hello --device gate-7
watz device list --group lab
watz device import boards.csv --dry-run
watz device revoke gate-7
watz firmware list
watz firmware import release/reference-values.json
watz attestation list --app hello --last 10
watz group protect production
watz console
watz login ada --fleet production --url https://verifier.example.com
watz login --fleet staging --url https://10.0.0.5:8443 --ca ca.pem --with-token
watz fleet list
watz fleet use staging
watz account set ada --role admin --password
watz token create ci --role developer --app hello --days 30
watz webhook add https://example.com/hook --event device.revoked
watz audit list --last 20
watz status keys
watz provision init --keys fleet-keys --host verifier.example.com
watz provision sign --keys fleet-keys --board qemu-small -o release
watz provision hab close --release factory --port /dev/ttyUSB0
watz provision enrol --port /dev/ttyUSB0 --firmware release/reference-values.json --list boards.csv
watz serve
watz bench kernels --json
watz completion bash
""".splitlines()


def examples_for(command: str) -> list[str]:
    if command == "watz":
        return FIRST_STEPS
    return [line for line in EXAMPLES if f"{line} ".startswith(f"{command} ")]
