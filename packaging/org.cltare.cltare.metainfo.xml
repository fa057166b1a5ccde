<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.cltare.cltare</id>
  <name>cltare</name>
  <summary>See where an OpenCL program's time goes</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>GPL-3.0-or-later</project_license>
  <developer_name>The cltare authors</developer_name>
  <description>
    <p>
      A kernel's events can say 0.9 s while the clock says 3.6 s. cltare shows the rest: it gives a budget that
      adds up to the wall clock, names the causes of overhead, and says what to change.
    </p>
    <ul>
      <li>Split a matrix multiply over a GPU and a CPU, and watch it on a live timeline</li>
      <li>Measure what a call costs, and from which size a device is worth it</li>
      <li>Trace your own program without recompiling it</li>
      <li>Capture a launch of your kernel, and find its slow line</li>
      <li>Compare runs, and export charts and data</li>
    </ul>
  </description>
  <launchable type="desktop-id">org.cltare.cltare.desktop</launchable>
  <provides>
    <binary>cltare-gui</binary>
    <mediatype>application/x-cltare</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
