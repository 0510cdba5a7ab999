# U-Boot verifies a FIT, whose device tree holds the command line with the root's dm-verity hash.
inherit image_types_verity

WKS_FILE = "watz-imx8m.wks.in"
IMAGE_FSTYPES:append = " verity"
VERITY_SALT ?= "bb39951c449b718d0d53458bc124fd9815cf3326f46e7efb1863b8ffa7defb25"

WATZ_KEYS += "${WATZ_FIT_KEYS}"
WATZ_DEVICETREE ??= "${@os.path.basename(d.getVar('KERNEL_DEVICETREE').split()[0])}"
WATZ_KERNEL_ARGUMENTS ??= "panic=5"
WATZ_FIT = "${IMGDEPLOYDIR}/${IMAGE_LINK_NAME}.fit"

do_watz_fit() {
    . ${VERITY_INPUT_IMAGE}.verity-params
    root=PARTLABEL=root
    table="0 $VERITY_DATA_SECTORS verity 1 $root $root $VERITY_DATA_BLOCK_SIZE $VERITY_HASH_BLOCK_SIZE"
    table="$table $VERITY_DATA_BLOCKS $VERITY_DATA_BLOCKS $VERITY_HASH_ALGORITHM $VERITY_ROOT_HASH $VERITY_SALT"

    install -m 0644 ${DEPLOY_DIR_IMAGE}/${WATZ_DEVICETREE} signed.dtb
    fdtput -p -t s signed.dtb /chosen bootargs \
        "dm-mod.waitfor=$root dm-mod.create=\"root,,,ro,$table\" root=/dev/dm-0 ro ${WATZ_KERNEL_ARGUMENTS}"
    uboot-mkimage -f auto-conf -A arm64 -O linux -T kernel -C none \
        -a ${UBOOT_ENTRYPOINT} -e ${UBOOT_ENTRYPOINT} -d ${DEPLOY_DIR_IMAGE}/${KERNEL_IMAGETYPE} -b signed.dtb \
        -k ${WATZ_KEYS_DIR}/offline/boot -g fit -o sha256,rsa2048 ${WATZ_FIT}
    # With the key that U-Boot was built with.
    uboot-fit_check_sign -f ${WATZ_FIT} -k ${DEPLOY_DIR_IMAGE}/u-boot.dtb
}
do_watz_fit[doc] = "Sign the kernel, its device tree and the root's hash"
do_watz_fit[cleandirs] = "${WORKDIR}/watz-fit"
do_watz_fit[dirs] = "${WORKDIR}/watz-fit"
do_watz_fit[depends] = "\
    dtc-native:do_populate_sysroot \
    u-boot-tools-native:do_populate_sysroot \
    virtual/bootloader:do_deploy \
    virtual/kernel:do_deploy \
"
addtask watz_fit after do_image_verity before do_image_wic
