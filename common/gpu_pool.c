/* The GPUs that this process may use. */
#include "common/gpu_pool.h"

#include <hwloc.h>
#include <string.h>
#include <unistd.h>

#include "common/files.h"
#include "common/nvml.h"

const char *const gpu_pool_variables[] = {"CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES",
                                          "HIP_VISIBLE_DEVICES",  "GPU_DEVICE_ORDINAL",
                                          "ZE_AFFINITY_MASK",     NULL};

/* A machine's GPUs are those of the first vendor that has any, so graphics beside them are left
 * out. */
static const struct gpu_vendor {
    const char *name;
    uint16_t pci_id;
    const char *variables[5]; /* that its runtime obeys; we set the first */
    const char *numbering[3]; /* settings that make it count whole cards, by PCI address */
} vendors[] = {
    {"NVIDIA", 0x10de, {"CUDA_VISIBLE_DEVICES"}, {"CUDA_DEVICE_ORDER=PCI_BUS_ID"}},
    {"AMD",
     0x1002,
     {"ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL"},
     {NULL}},
    {"Intel",
     0x8086,
     {"ZE_AFFINITY_MASK"},
     {"ZE_ENABLE_PCI_ID_DEVICE_ORDER=1", "ZE_FLAT_DEVICE_HIERARCHY=COMPOSITE"}},
    {0},
};

/* ---- The machine's cards ---- */

static const char *interned(const char *text) {
    return text && *text ? g_intern_string(text) : NULL;
}

/* hwloc would ask the vendors' runtimes for their devices, and those read their lists only once. A
 * file can tell of them at no such cost. */
static hwloc_topology_t load_devices(void) {
    hwloc_topology_t topology = NULL;
    hwloc_topology_init(&topology);
    hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
    hwloc_topology_set_type_filter(topology, HWLOC_OBJ_PCI_DEVICE, HWLOC_TYPE_FILTER_KEEP_ALL);
    if (g_getenv("HWLOC_XMLFILE"))
        hwloc_topology_set_type_filter(topology, HWLOC_OBJ_OS_DEVICE, HWLOC_TYPE_FILTER_KEEP_ALL);
    if (hwloc_topology_load(topology) != 0)
        g_error("hwloc cannot read this machine's topology");
    return topology;
}

static const char *cpus_near(hwloc_topology_t topology, hwloc_obj_t device) {
    g_autofree char *list = NULL;
    if (device)
        hwloc_bitmap_list_asprintf(&list, hwloc_get_non_io_ancestor_obj(topology, device)->cpuset);
    return interned(list);
}

static void add_nvml_cards(hwloc_topology_t topology, GArray *cards) {
    g_autoptr(GArray) devices = nvml_devices();
    for (guint i = 0; i < devices->len; i++) {
        const struct nvml_device *device = &g_array_index(devices, struct nvml_device, i);
        const struct gpu card = {
            .identity = interned(device->pci_address),
            .uuid = interned(device->uuid),
            .model = interned(device->name),
            .near_cpus =
                cpus_near(topology, hwloc_get_pcidev_by_busidstring(topology, device->pci_address)),
            .nvml_handle = device->handle};
        g_array_append_val(cards, card);
    }
}

/* A job or a container may hold only some of the cards, and runtimes count only those. */
static bool may_open(const char *pci_address) {
    g_autofree char *folder = g_strdup_printf("/sys/bus/pci/devices/%s/drm", pci_address);
    g_autoptr(GPtrArray) paths = files_list(folder, "", NULL);
    for (guint i = 0; paths && i < paths->len; i++) {
        const char *name = files_below(paths->pdata[i], folder);
        g_autofree char *device = g_build_filename("/dev/dri", name, NULL);
        if (g_str_has_prefix(name, "renderD") && access(device, R_OK | W_OK) == 0)
            return true;
    }
    return false;
}

/* What Linux's driver says of a card, or else hwloc's file. */
static const char *detail(hwloc_obj_t device, const char *pci_address, const char *file,
                          const char *info) {
    g_autofree char *path = g_build_filename("/sys/bus/pci/devices", pci_address, file, NULL);
    g_autofree char *text = NULL;
    g_file_get_contents(path, &text, NULL, NULL);
    const char *found = text ? interned(g_strstrip(text)) : NULL;
    for (hwloc_obj_t child = device->io_first_child; child && !found; child = child->next_sibling)
        found = interned(hwloc_obj_get_info_by_name(child, info));
    return found;
}

static gint by_address(gconstpointer left, gconstpointer right) {
    return strcmp(((const struct gpu *)left)->identity, ((const struct gpu *)right)->identity);
}

static void add_pci_cards(hwloc_topology_t topology, const struct gpu_vendor *vendor,
                          GArray *cards) {
    enum { CLASS_DISPLAY = 0x03, CLASS_ACCELERATOR = 0x12 };
    for (hwloc_obj_t device = NULL; (device = hwloc_get_next_pcidev(topology, device));) {
        const struct hwloc_pcidev_attr_s *pci = &device->attr->pcidev;
        const int kind = pci->class_id >> 8;
        g_autofree char *address =
            g_strdup_printf("%04x:%02x:%02x.%x", pci->domain, pci->bus, pci->dev, pci->func);
        if (pci->vendor_id != vendor->pci_id ||
            (kind != CLASS_DISPLAY && kind != CLASS_ACCELERATOR) ||
            (hwloc_topology_is_thissystem(topology) && !may_open(address)))
            continue;
        g_autofree char *number = g_strdup_printf("%s device %04x", vendor->name, pci->device_id);
        const char *model = detail(device, address, "product_name", "GPUModel");
        const char *serial = detail(device, address, "unique_id", "AMDUUID");
        g_autofree char *uuid = serial ? g_strconcat("GPU-", serial, NULL) : NULL;
        const struct gpu card = {.identity = interned(address),
                                 .uuid = uuid ? interned(uuid)
                                              : detail(device, address, "uuid", "NVIDIAUUID"),
                                 .model = model ? model : interned(number),
                                 .near_cpus = cpus_near(topology, device)};
        g_array_append_val(cards, card);
    }
    g_array_sort(cards, by_address);
}

/* Gives their vendor, or NULL if there are none. */
static const struct gpu_vendor *add_cards(GArray *cards) {
    hwloc_topology_t topology = load_devices();
    const struct gpu_vendor *vendor = vendors;
    if (hwloc_topology_is_thissystem(topology) || !hwloc_get_next_pcidev(topology, NULL))
        add_nvml_cards(topology, cards);
    for (const struct gpu_vendor *next = vendors; next->name && cards->len == 0; next++)
        add_pci_cards(topology, vendor = next, cards);
    hwloc_topology_destroy(topology);
    return cards->len > 0 ? vendor : NULL;
}

/* ---- The inherited list ---- */

static const char *variable_in_use(const struct gpu_vendor *vendor) {
    const char *const *name = vendor->variables;
    while (*name && !g_getenv(*name))
        name++;
    return *name;
}

/* Without cards to go by, the vendor is the first whose own variable is set. */
static const struct gpu_vendor *guess_vendor(void) {
    const struct gpu_vendor *vendor = vendors;
    while (vendor->name && !g_getenv(vendor->variables[0]))
        vendor++;
    return vendor->name ? vendor : vendors;
}

/* An entry is a card's number or the start of its UUID. One that names a part of a card, or that
 * cannot be checked, is taken on trust. "-1" is no entry. */
static bool find_entry(const GArray *cards, const char *entry, struct gpu *gpu) {
    guint64 number = 0;
    const bool is_number = g_ascii_string_to_unsigned(entry, 10, 0, G_MAXUINT, &number, NULL);
    *gpu = (struct gpu){0};
    for (guint i = 0; i < cards->len; i++) {
        const struct gpu *card = &g_array_index(cards, struct gpu, i);
        if (is_number ? i == number : card->uuid && g_str_has_prefix(card->uuid, entry))
            *gpu = *card;
    }
    gpu->entry = g_intern_string(entry);
    gpu->identity = gpu->identity ? gpu->identity : gpu->entry;
    return is_number ? cards->len == 0 || number < cards->len
                     : g_regex_match_simple("^(GPU-|MIG-|\\d+\\.)\\S+$", entry, G_REGEX_RAW, 0);
}

/* Runtimes stop at the first entry that names no GPU. */
static void add_entries(GArray *gpus, const GArray *cards, const char *list) {
    g_auto(GStrv) entries = g_strsplit(list, ",", -1);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    struct gpu gpu;
    for (char **entry = entries; *entry && find_entry(cards, g_strstrip(*entry), &gpu); entry++)
        if (g_hash_table_add(seen, *entry))
            g_array_append_val(gpus, gpu);
}

struct gpu_pool *gpu_pool_create(void) {
    g_autoptr(GArray) cards = g_array_new(false, false, sizeof(struct gpu));
    const struct gpu_vendor *vendor = add_cards(cards);
    struct gpu_pool pool = {.vendor = vendor ? vendor : guess_vendor(),
                            .gpus = g_array_new(false, false, sizeof(struct gpu))};
    const char *variable = variable_in_use(pool.vendor);
    g_autoptr(GString) list = g_string_new(variable ? g_getenv(variable) : NULL);
    for (guint i = 0; !variable && i < cards->len; i++)
        g_string_append_printf(list, "%u,", i);
    add_entries(pool.gpus, cards, list->str);
    g_autofree char *source = variable ? g_strconcat(variable, "=", list->str, NULL) : NULL;
    pool.source = interned(source);
    return g_memdup2(&pool, sizeof pool);
}

void gpu_pool_destroy(struct gpu_pool *pool) {
    if (pool)
        g_array_unref(pool->gpus);
    g_free(pool);
}

uint32_t gpu_pool_size(void) {
    g_autoptr(GpuPool) pool = gpu_pool_create();
    return pool->gpus->len;
}

/* SLURM may set every vendor's variable. AMD's runtime applies several in turn, each to what the
 * last has left, so only one may stay. */
void gpu_pool_show(const struct gpu_pool *pool, const char *list) {
    for (const char *const *name = gpu_pool_variables; *name; name++)
        g_unsetenv(*name);
    g_setenv(pool->vendor->variables[0], list, true);
    for (const char *const *setting = pool->vendor->numbering; *setting; setting++)
        putenv((char *)*setting);
}
