# Stops the build before it uses a missing key, or one that does not suit WATZ_PROFILE.
inherit watz

# The files that the recipe reads, as paths in WATZ_KEYS_DIR.
WATZ_KEYS ??= ""

python do_watz_check_keys() {
    refusal = watz_layer.keys.refusal(
        d.getVar('WATZ_KEYS_DIR'), d.getVar('WATZ_PROFILE'), d.getVar('WATZ_KEYS').split())
    if refusal:
        bb.fatal(refusal)
}
do_watz_check_keys[doc] = "Check the fleet's keys against WATZ_PROFILE"
# A changed key changes this task's hash, and so that of every task after it.
do_watz_check_keys[file-checksums] = "${@watz_key_checksums(d)}"
addtask watz_check_keys before do_configure

def watz_key_checksums(d):
    folder = d.getVar('WATZ_KEYS_DIR')
    paths = [os.path.join(folder, name) for name in d.getVar('WATZ_KEYS').split() + ['development']]
    for path in paths if folder else []:
        bb.parse.mark_dependency(d, path)
    return ' '.join('%s:%s' % (path, os.path.exists(path)) for path in paths if folder)
