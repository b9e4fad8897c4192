import { REJECTED_FOLDER, REQUESTS_FOLDER } from '../../job-plan';
import { listFolders, MANAGE_OBJECTS, onFolders, READ_OBJECTS, type Statement } from '../../plan/policy';

/** `folder` is a step's folder for repairs. The job reads a request from there, and leaves its outcome beside it. */
export function askForRepairs(folder: string, jobArn: string): Statement[] {
  const requests = [`${folder}/${REQUESTS_FOLDER}`];
  return [
    { actions: ['glue:GetJob', 'glue:StartJobRun', 'glue:GetJobRun'], resources: [jobArn] },
    onFolders(MANAGE_OBJECTS, requests),
    ...listFolders(requests),
  ];
}

export function readKeptRecords(folder: string): Statement[] {
  const records = [`${folder}/${REJECTED_FOLDER}`];
  return [onFolders(READ_OBJECTS, records), ...listFolders(records)];
}
