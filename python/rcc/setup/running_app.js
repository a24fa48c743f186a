// How many copies of an app are running, each asked to quit if `terminate`.
// Going through AppKit, not the app's own scripting, needs no Automation permission.
function run(argv) {
  const request = JSON.parse(argv[0]);
  ObjC.import("AppKit");
  const apps = $.NSRunningApplication.runningApplicationsWithBundleIdentifier(request.identifier).js;
  if (request.terminate) {
    // The bridge calls a method that has no arguments when it is read.
    apps.forEach((app) => app.terminate);
  }
  return JSON.stringify(apps.length);
}
